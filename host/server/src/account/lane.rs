//! Slow work, which no tick may wait for.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use tickhost_sandbox::{lower_thread_priority, thread_time};

use super::Meter;
use crate::lock;
use crate::server::STACK_BYTES;

/// Runs jobs one after another, on a thread that lives while there are any, and charges their CPU time.
#[derive(Clone)]
pub(crate) struct Lane {
    name: &'static str,
    /// Whether the system should prefer the threads that tick.
    yields: bool,
    meter: Arc<Meter>,
    /// None while there is no thread.
    jobs: Arc<Mutex<Option<VecDeque<Job>>>>,
}

type Job = Box<dyn FnOnce() + Send>;

impl Lane {
    pub fn new(name: &'static str, yields: bool, meter: Arc<Meter>) -> Self {
        Self { name, yields, meter, jobs: Arc::default() }
    }

    /// The result never comes if the job panics, or if the system has no thread for it.
    pub fn spawn<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> mpsc::Receiver<T> {
        let (sender, result) = mpsc::channel();
        let (job, mut jobs): (Job, _) = (Box::new(move || _ = sender.send(job())), lock(&self.jobs));
        if jobs.is_none() {
            let lane = self.clone();
            match thread::Builder::new()
                .name(self.name.into())
                .stack_size(STACK_BYTES)
                .spawn(move || lane.work())
            {
                Ok(_) => *jobs = Some(VecDeque::new()),
                Err(error) => tracing::error!("can't start a thread: {error}"),
            }
        }
        match &mut *jobs {
            Some(jobs) => jobs.push_back(job),
            None => drop(jobs),
        }
        result
    }

    /// Waits for the job, and so for all before it. Never call this from the lane itself.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        self.spawn(job).recv().ok()
    }

    fn work(&self) {
        if self.yields {
            lower_thread_priority();
        }
        while let Some(job) = self.next() {
            let started = thread_time();
            // The panic has been reported, and whoever waits finds the channel closed.
            _ = catch_unwind(AssertUnwindSafe(job));
            self.meter.charge_cpu(thread_time().saturating_sub(started), false);
        }
    }

    fn next(&self) -> Option<Job> {
        let mut jobs = lock(&self.jobs);
        let job = jobs.as_mut()?.pop_front();
        jobs.take_if(|_| job.is_none());
        job
    }
}
