//! Checks an evaluator against the policy, and works out the environment that its command gets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use panga_proto::{Evaluator, FileKind, Refusal};

use crate::ipc::Setup;
use crate::{Site, refusal};

const POOL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub fn admit(site: &Site, evaluator: &Evaluator) -> Result<Setup, Refusal> {
    if evaluator.steps.is_empty() || evaluator.commands().any(<[_]>::is_empty) {
        return Err(refusal!("the command is empty: name a program to run"));
    }
    let directory = Some(&evaluator.directory).filter(|name| !name.as_os_str().is_empty());
    let names = evaluator.files.iter().map(|file| &file.name).chain(directory);
    if let Some(name) = names.chain(&evaluator.outputs).find(|name| !stays_inside(name)) {
        return Err(refusal!(
            "the file name {name:?} leaves the job's folder: use a relative name without `..`"
        ));
    }
    if evaluator.stdin.is_some_and(|index| {
        evaluator.files.get(index).is_none_or(|file| file.kind == FileKind::Folder)
    }) {
        return Err(refusal!("standard input is to be a file that the candidate does not have"));
    }
    if evaluator.network && matches!(site, Site::Pool { network: false, .. }) {
        return Err(refusal!(
            "the job asks for the network, which this worker does not allow: \
             start the worker with --network, or leave that option out of the run"
        ));
    }
    let writable =
        evaluator.writable.iter().map(|path| grant(site, path)).collect::<Result<_, _>>()?;

    let (mut environment, folder_variables): (BTreeMap<OsString, OsString>, &[&str]) = match site {
        Site::Local => (std::env::vars_os().collect(), &["PWD", "TMPDIR"]),
        Site::Pool { .. } => (
            [("PATH", POOL_PATH), ("LANG", "C.UTF-8")].map(|(k, v)| (k.into(), v.into())).into(),
            &["PWD", "TMPDIR", "HOME"],
        ),
    };
    let mut folder_variables: Vec<OsString> = folder_variables.iter().map(Into::into).collect();
    environment.retain(|name, _| !folder_variables.contains(name));
    environment.extend(evaluator.env.iter().cloned());
    environment.retain(|name, _| !name.as_encoded_bytes().starts_with(b"PANGA_"));
    folder_variables.retain(|name| !environment.contains_key(name));

    Ok(Setup {
        evaluator: evaluator.clone(),
        environment: environment.into_iter().collect(),
        folder_variables,
        writable,
    })
}

fn stays_inside(name: &Path) -> bool {
    name.file_name().is_some()
        && name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The real path of `requested`, if jobs may write there.
fn grant(site: &Site, requested: &Path) -> Result<PathBuf, Refusal> {
    let real = requested.canonicalize();
    if let Site::Pool { writable, .. } = site {
        let path = real.as_deref().unwrap_or(requested);
        let mut allowed = writable.iter().filter_map(|root| root.canonicalize().ok());
        if !allowed.any(|root| path.starts_with(root)) {
            return Err(refusal!(
                "the job asks to write to {0}, which this worker does not allow: \
                 start the worker with --writable {0}",
                requested.display()
            ));
        }
    }
    real.map_err(|error| {
        refusal!("cannot make {} writable: {error}; create it first", requested.display())
    })
}
