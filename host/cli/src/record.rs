//! The file behind `--record`.

use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// What becomes of a recording that is in the way.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Replace,
    /// After a crash and a restart, it is the one that shows the crash.
    Keep,
}

/// It is private, since it holds the players' tokens.
pub fn create(path: &Path, earlier: Earlier) -> Result<File> {
    let (name, mut start) = (path.display(), Vec::new());
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(8).read_to_end(&mut start))
            .with_context(|| format!("can't read {name}"))?;
    }
    ensure!(
        tickhost::is_recording(&start),
        "{name} is there already and isn't a recording; name another file"
    );
    if earlier == Earlier::Keep && !start.is_empty() {
        let mut places = (1..).map(|n: u64| path.with_added_extension(n.to_string()));
        let aside = places.find(|place| !place.exists()).unwrap_or_default();
        fs::rename(path, &aside).with_context(|| format!("can't move {name} aside"))?;
        tracing::info!(target: "tickhost", "the earlier recording is now {}", aside.display());
    }
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path);
    file.with_context(|| format!("can't write {name}"))
}
