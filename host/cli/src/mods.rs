//! `--mod` and `--grant`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tickhost::Module;
use tickhost::schema::mods::Grant;

#[derive(Clone, clap::Args)]
pub struct ModArgs {
    /// A mod: a .wasm file, a project folder, or a folder of .wasm files, which go by name
    #[arg(long = "mod", value_name = "MOD")]
    paths: Vec<PathBuf>,
    /// Let a mod have more than the game grants, such as "hill=write Ship.health" or hill=all
    #[arg(long = "grant", value_name = "MOD=GRANT", value_parser = grant)]
    grants: Vec<(String, Grant)>,
}

impl ModArgs {
    /// Each mod's file or project, in order.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let mut all = Vec::new();
        for path in &self.paths {
            if !is_collection(path) {
                all.push(path.clone());
                continue;
            }
            let entries =
                path.read_dir().with_context(|| format!("can't read the folder {}", path.display()))?;
            let shown =
                entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            let first = all.len();
            all.extend(
                shown
                    .map(|entry| entry.path())
                    .filter(|path| path.extension().is_some_and(|it| it == "wasm")),
            );
            all[first..].sort();
        }
        Ok(all)
    }

    pub fn with_grants(&self, mods: Vec<Module>) -> Result<Vec<(Module, Vec<Grant>)>> {
        // A folder may get that mod later.
        for (name, _) in self.grants.iter().filter(|_| !self.paths.iter().any(|path| is_collection(path))) {
            ensure!(
                mods.iter().any(|it| it.schema().name == *name),
                "--grant names {name:?}, and no --mod is called that"
            );
        }
        let grants_of = |module: &Module| {
            self.grants
                .iter()
                .filter(|(name, _)| *name == module.schema().name)
                .map(|(_, grant)| grant.clone())
                .collect()
        };
        Ok(mods.into_iter().map(|module| (module.clone(), grants_of(&module))).collect())
    }
}

fn is_collection(path: &Path) -> bool {
    path.is_dir() && crate::project::Language::of(path).is_err()
}

fn grant(text: &str) -> Result<(String, Grant), String> {
    let (name, grant) = text.split_once('=').ok_or("write it as MOD=GRANT")?;
    Ok((name.into(), grant.parse()?))
}
