//! Collision detection, beside rapier's.

mod contenders;
mod scenes;

use anyhow::{Result, ensure};

use self::scenes::Scene;
use crate::report::{figure, machine, median, print_table, spread, verdict};
use crate::tick::cpu_time;

#[derive(clap::Args)]
pub struct Options {
    /// Runs per scene and contender
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Steps in a run, after one that builds everything
    #[arg(long, default_value_t = 400, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

#[derive(Default)]
struct Times {
    rapier: Vec<f64>,
    backend: Vec<f64>,
    room: Vec<f64>,
    contacts: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let circles = Scene::even(2, 10_000, 2000.0);
    let scenes = [
        ("circles", circles.clone()),
        ("many circles", Scene::even(2, 100_000, 6325.0)),
        ("spheres", Scene::even(3, 10_000, 350.0)),
        ("clusters", Scene::clusters(10_000)),
        ("circles and scenery", circles.walled(2000.0, 100_000)),
    ];
    let mut times: [Times; 5] = Default::default();
    for _ in 0..options.runs {
        for ((name, scene), times) in scenes.iter().zip(&mut times) {
            let time = |contender| time(scene.clone(), contender, options.steps);
            let (rapier, backend) = (time(contenders::rapier(scene))?, time(contenders::backend(scene)?)?);
            let (room, without) =
                (time(contenders::room(scene, true)?)?, time(contenders::room(scene, false)?)?);
            let agree = backend.1 == room.1 && (backend.1 / rapier.1 - 1.0).abs() < 0.01;
            ensure!(
                agree,
                "{name}: rapier found {} contacts, the backend {} and the room {}",
                rapier.1,
                backend.1,
                room.1
            );
            times.rapier.push(rapier.0);
            times.backend.push(backend.0);
            times.room.push(room.0 - without.0);
            times.contacts = backend.1;
        }
    }

    println!(
        "{}. CPU ms per step: medians of {} interleaved runs of {} steps.",
        machine(),
        options.runs,
        options.steps
    );
    let rows = scenes.iter().zip(&times).map(|((name, _), times)| {
        [
            name.to_string(),
            figure(Some(times.contacts)),
            spread(&times.rapier),
            spread(&times.backend),
            spread(&times.room),
        ]
    });
    print_table(["Scene", "Contacts", "rapier", "The backend", "The room"], &rows.collect::<Vec<_>>());
    let middle = |values: &[f64]| median(values.iter().copied()).unwrap_or(f64::NAN);
    let [circles, many, spheres, clusters, walled] =
        times.each_ref().map(|times| [&times.rapier, &times.backend, &times.room].map(|t| middle(t)));
    let over_rapier = |[rapier, ours @ ..]: [f64; 3]| ours.map(|time| time / rapier);
    let over_circles = |times: [f64; 3]| [times[1] / circles[1], times[2] / circles[2]];
    let targets = [
        ("circles, over rapier", over_rapier(circles), 0.25),
        ("spheres, over rapier", over_rapier(spheres), 0.5),
        ("clusters, over rapier", over_rapier(clusters), 0.5),
        ("many circles, over circles", over_circles(many), 12.0),
        ("circles and scenery, over circles", over_circles(walled), 1.25),
    ];
    let rows = targets.map(|(label, [backend, room], limit)| {
        let [backend, limit, outcome] = verdict(Some(backend), limit);
        [label.into(), backend, limit, outcome, figure(Some(room))]
    });
    print_table(["Target", "The backend", "At most", "Result", "The room"], &rows);
    Ok(())
}

/// The milliseconds and the contacts of a step, on average.
fn time(mut scene: Scene, mut contender: contenders::Contender, steps: u32) -> Result<(f64, f64)> {
    contender(&scene.positions);
    let (mut seconds, mut contacts) = (0.0, 0);
    for _ in 0..steps {
        scene.advance();
        let started = cpu_time()?;
        contacts += contender(&scene.positions);
        seconds += (cpu_time()? - started).as_secs_f64();
    }
    Ok((seconds * 1000.0 / f64::from(steps), contacts as f64 / f64::from(steps)))
}
