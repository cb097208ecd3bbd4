//! Building and writing a tick's frames, on every core if there are many.

use std::sync::{LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tickhost_room::{FrameBuffers, Room, Scene, SessionView};

use crate::lock;
use crate::peers::Peers;

/// A write to a socket costs about as much as this many entities in a view.
const WRITE_COST: usize = 1024;
/// The work that makes another thread worth waking: about two milliseconds.
const COST_PER_THREAD: usize = 256 * WRITE_COST;
const VIEWS_PER_BATCH: usize = 16;

/// The threads besides the loop's own. Not rayon's global pool, where a compiling module could hold up
/// a tick. None on one core, or if threads can't be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get() - 1;
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("frames-{n}"));
    (threads > 0).then(|| builder.build().ok())?
});

#[derive(Default)]
pub(crate) struct FrameWriter {
    own: FrameBuffers,
    others: Vec<FrameBuffers>,
}

impl FrameWriter {
    pub fn write(&mut self, room: &mut Room, peers: &Peers) {
        let (scene, views) = room.frames();
        let cost: usize = views.iter().map(|view| WRITE_COST + view.entities()).sum();
        let wanted = (cost / COST_PER_THREAD).saturating_sub(1);
        let Some(pool) = (wanted > 0).then(|| POOL.as_ref()).flatten() else {
            return write(views, &scene, peers, &mut self.own);
        };
        self.others.resize_with(pool.current_num_threads(), FrameBuffers::default);
        let batches = Mutex::new(views.chunks_mut(VIEWS_PER_BATCH));
        let work = |buffers: &mut FrameBuffers| {
            let next = || lock(&batches).next();
            while let Some(batch) = next() {
                write(batch, &scene, peers, buffers);
            }
        };
        pool.in_place_scope(|scope| {
            for buffers in self.others.iter_mut().take(wanted) {
                scope.spawn(|_| work(buffers));
            }
            work(&mut self.own);
        });
    }
}

fn write(views: &mut [SessionView], scene: &Scene<'_>, peers: &Peers, buffers: &mut FrameBuffers) {
    for view in views {
        match peers.route(view.session()) {
            Some((transport, connection)) => {
                let backlogged = transport.backlog(connection) > 0;
                view.advance(scene, buffers, backlogged, |message| transport.send(connection, message));
            }
            None => view.advance(scene, buffers, true, |_| {}),
        }
    }
}
