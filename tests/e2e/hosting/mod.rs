//! `tickhost serve`, with the admin API and the commands over it.

mod access;
mod bad_input;
mod isolation;
mod life;
mod mods;
mod outside;

use crate::hosted::{Hosted, serve};

/// A tar whose names nothing has checked.
fn tar(entries: &[(&str, tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, sort, content) in entries {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*sort);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, *content).unwrap();
    }
    archive.into_inner().unwrap()
}
