//! Building and writing a tick's frames, on every core if there are many.

use std::cell::RefCell;
use std::sync::{LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tickhost_room::{FrameBuffers, Link, Room, Scene, SessionView};

use crate::lock;
use crate::peers::Peers;

/// A write to a socket costs about as much as this many entities in a view.
const WRITE_COST: usize = 1024;
/// The work that makes another thread worth waking: about four milliseconds.
const COST_PER_THREAD: usize = 512 * WRITE_COST;
/// Enough to even out the threads, and few enough that each stays in one part of the world.
const BATCHES_PER_THREAD: usize = 8;
const BUNCH_BYTES: usize = 1 << 20;

/// The threads besides the loop's own. Not rayon's global pool, where a compiling module could hold up
/// a tick. None on one core, or if threads can't be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get() - 1;
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("frames-{n}"));
    (threads > 0).then(|| builder.build().ok())?
});

thread_local! {
    /// A thread that ticks many rooms keeps this in its cache, and no room pays for one of its own.
    static WORKBENCH: RefCell<Workbench> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct FrameWriter {
    /// Keeps the work on the calling thread, whose CPU time is what a tenant is charged.
    pub stays_on_thread: bool,
    /// While this is set, each kind's bytes are added to it.
    pub kind_bytes: Option<Vec<u64>>,
    others: Vec<Workbench>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    pub bytes: usize,
    /// What waited for slow clients beforehand.
    pub backlog: usize,
}

/// One thread's memory.
#[derive(Default)]
struct Workbench {
    buffers: FrameBuffers,
    /// Messages that are built and not yet written.
    bunch: Vec<u8>,
    written: Written,
}

impl FrameWriter {
    pub fn write(&mut self, room: &mut Room, peers: &Peers) -> Written {
        let (scene, views) = room.frames();
        let cost: usize = views.iter().map(|view| WRITE_COST + view.entities()).sum();
        let mut views: Vec<_> = views.iter_mut().collect();
        views.sort_by_cached_key(|view| view.neighbourhood(&scene));

        WORKBENCH.with_borrow_mut(|own| {
            own.buffers.kind_bytes = self.kind_bytes.take();
            let is_alone = self.stays_on_thread || own.buffers.kind_bytes.is_some();
            let wanted = if is_alone { 0 } else { (cost / COST_PER_THREAD).saturating_sub(1) };
            match (wanted > 0).then(|| POOL.as_ref()).flatten() {
                Some(pool) => self.share(own, pool, wanted, &mut views, &scene, peers),
                None => own.write(&mut views, &scene, peers),
            }
            self.kind_bytes = own.buffers.kind_bytes.take();
            let parts = self.others.iter_mut().chain([own]).map(|bench| std::mem::take(&mut bench.written));
            parts.fold(Written::default(), |a, b| Written {
                bytes: a.bytes + b.bytes,
                backlog: a.backlog + b.backlog,
            })
        })
    }

    fn share(
        &mut self,
        own: &mut Workbench,
        pool: &ThreadPool,
        wanted: usize,
        views: &mut [&mut SessionView],
        scene: &Scene<'_>,
        peers: &Peers,
    ) {
        self.others.resize_with(pool.current_num_threads(), Workbench::default);
        let batch_size = views.len().div_ceil(BATCHES_PER_THREAD * (1 + wanted.min(self.others.len())));
        let batches = Mutex::new(views.chunks_mut(batch_size));
        let work = |workbench: &mut Workbench| {
            let next = || lock(&batches).next();
            while let Some(batch) = next() {
                workbench.write(batch, scene, peers);
            }
        };
        pool.in_place_scope(|scope| {
            for workbench in self.others.iter_mut().take(wanted) {
                scope.spawn(|_| work(workbench));
            }
            work(own);
        });
    }
}

impl Workbench {
    /// A write to a socket pushes the entities out of the CPU's cache, so writes come in bunches.
    fn write(&mut self, views: &mut [&mut SessionView], scene: &Scene<'_>, peers: &Peers) {
        // A panic in another room may have left something here.
        self.bunch.clear();
        let routes: Vec<_> = views.iter().map(|view| peers.route(view.session())).collect();
        let (last, mut messages) = (views.len().saturating_sub(1), Vec::new());
        for (index, (view, route)) in views.iter_mut().zip(routes).enumerate() {
            let backlog = route.map(|route| route.transport.backlog(route.connection));
            let link = Link::new(backlog != Some(0), route.is_some_and(|route| route.has_lanes));
            self.written.backlog += backlog.unwrap_or(0);
            view.advance_into(scene, &mut self.buffers, link, &mut self.bunch, |lane, message| {
                messages.extend(route.map(|route| (route, lane, message)));
            });
            if self.bunch.len() >= BUNCH_BYTES || index == last {
                for (route, lane, message) in messages.drain(..) {
                    route.transport.send_on(route.connection, lane, &self.bunch[message]);
                }
                self.written.bytes += self.bunch.len();
                self.bunch.clear();
            }
        }
    }
}
