//! Benchmarks. Run them with `scripts/bench [NAME]...`, which builds for release.

mod copy;
mod fixture;
mod history;
mod hook;
mod large;
mod policy;
mod prepared;
mod questions;
mod steps;
mod window;

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 5;
const ALL: [&str; 17] = [
    "hundred",
    "large",
    "disk",
    "review",
    "hook",
    "prepared",
    "questions",
    "parallel",
    "steps",
    "long",
    "start",
    "latency",
    "scrolling",
    "history",
    "sizes",
    "replay",
    "copy",
];

#[tokio::main]
async fn main() {
    let asked: Vec<_> = std::env::args().skip(1).collect();
    if let [command, name] = asked.as_slice()
        && command == "fixture"
    {
        return fixture::write_fixture(name).await;
    }
    for name in if asked.is_empty() {
        ALL.map(String::from).into()
    } else {
        asked
    } {
        match name.as_str() {
            "questions" => questions::count().await,
            "prepared" => prepared::start().await,
            "steps" => steps::beside_strands().await,
            "long" => steps::long_run().await,
            "parallel" => steps::twenty_at_once().await,
            "sizes" => steps::sizes().await,
            "start" => window::start_and_idle().await,
            "latency" => window::latency().await,
            "scrolling" => window::long_run().await,
            "history" => history::search().await,
            "replay" => policy::replay().await,
            "hook" => hook::allowed_call().await,
            "large" => large::step_and_start().await,
            "disk" => large::disk().await,
            "review" => window::large_review().await,
            "hundred" => steps::hundred_at_once().await,
            "copy" => copy::copy().await,
            _ => panic!("the benchmarks are {ALL:?}"),
        }
    }
}

struct Rounds {
    median: Duration,
    worst: Duration,
}

impl From<Vec<Duration>> for Rounds {
    fn from(times: Vec<Duration>) -> Self {
        Self {
            worst: *times.iter().max().unwrap(),
            median: percentile(times, 50),
        }
    }
}

impl std::fmt::Debug for Rounds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2?} (worst {:.2?})", self.median, self.worst)
    }
}

async fn rounds(mut work: impl AsyncFnMut() -> Duration) -> Rounds {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        times.push(work().await);
    }
    times.into()
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}

/// A figure in kB from a file of the kernel's about a process, in MB.
fn megabytes(file: &str, field: &str) -> u64 {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines()
        .find_map(|line| {
            line.strip_prefix(field)?
                .trim()
                .strip_suffix(" kB")?
                .parse::<u64>()
                .ok()
        })
        .unwrap()
        / 1024
}
