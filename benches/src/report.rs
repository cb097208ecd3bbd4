//! Medians, targets and Markdown tables.

/// None if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// Three significant digits, or a dash for nothing.
pub fn figure(value: Option<f64>) -> String {
    let Some(value) = value.filter(|value| value.is_finite()) else { return "-".into() };
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).max(0.0) };
    format!("{value:.*}", decimals as usize)
}

/// The median, then the lowest and the highest.
pub fn spread(values: &[f64]) -> String {
    let middle = figure(median(values.iter().copied()));
    let end = |pick: fn(f64, f64) -> f64| figure(values.iter().copied().reduce(pick));
    if values.len() < 2 { middle } else { format!("{middle} ({} to {})", end(f64::min), end(f64::max)) }
}

/// The cells for a measured value against its upper limit.
pub fn verdict(measured: Option<f64>, limit: f64) -> [String; 3] {
    let outcome = match measured {
        Some(value) if value <= limit => "met",
        Some(_) => "MISSED",
        None => "not measured",
    };
    [figure(measured), figure(Some(limit)), outcome.into()]
}

pub fn print_table<const N: usize>(header: [&str; N], rows: &[[String; N]]) {
    let width =
        |column: usize| rows.iter().map(|row| row[column].len()).fold(header[column].len(), usize::max);
    let print = |cell: &dyn Fn(usize) -> String| {
        let cells: Vec<_> = (0..N).map(|column| format!("{:1$}", cell(column), width(column))).collect();
        println!("| {} |", cells.join(" | "));
    };
    println!();
    print(&|column| header[column].into());
    print(&|column| "-".repeat(width(column)));
    rows.iter().for_each(|row| print(&|column| row[column].clone()));
}

/// The processor and how many of its cores we have.
pub fn machine() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{cores} cores of {}", model.map_or("an unknown processor", |(_, name)| name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_takes_the_middle() {
        assert_eq!(
            [median([]), median([9.0, 1.0, 2.0]), median([4.0, 1.0, 9.0, 2.0])],
            [None, Some(2.0), Some(3.0)]
        );
        assert_eq!(spread(&[132.4, 0.03049, 3.6]), "3.60 (0.0305 to 132)");
    }

    #[test]
    fn a_target_is_met_only_by_a_measurement_within_it() {
        let outcomes =
            [Some(2.0), Some(2.001), Some(f64::NAN), None].map(|value| verdict(value, 2.0)[2].clone());
        assert_eq!(outcomes, ["met", "MISSED", "MISSED", "not measured"]);
    }
}
