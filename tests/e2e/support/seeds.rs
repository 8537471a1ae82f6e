//! Runs a random test once for each of its seeds.

use std::ops::Range;
use std::{env, thread};

use parking_lot::Mutex;

/// A history spends most of its time waiting for the server.
const AT_ONCE: usize = 6;

/// Runs `test` for the seeds in `TFSAFE_SEEDS`, or else for the `usual` ones, and gives
/// its results.
pub fn for_each_seed<T: Send>(usual: Range<u64>, test: fn(u64) -> T) -> Vec<T> {
    let seeds = Mutex::new(env::var("TFSAFE_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").expect("TFSAFE_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    }));
    let work = || {
        std::iter::from_fn(|| seeds.lock().next())
            .map(test)
            .collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..AT_ONCE).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("a seed failed"))
            .collect()
    })
}
