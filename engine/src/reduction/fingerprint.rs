//! Hashes of what decides a search's verdicts and its path, to tell whether the work of an earlier
//! process still holds.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use bytes::Bytes;
use panga_coordinator::{ContentId, SEARCH_VERSION};
use panga_formats::AnyGenerator;
use panga_proto::Evaluator;
use serde_json::json;

use super::user_files::UserFiles;
use crate::config::{BehaviourConfig, EnvironmentConfig, RunConfig, Variable, Word};
use crate::evaluator::PreparedEvaluator;
use crate::output::{Start, migration};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// So little of a variable's hash enters that a guess at a secret cannot be checked against it.
const VALUE_HASH_BYTES: usize = 2;

pub struct Fingerprint {
    /// Of the evaluator and the search options.
    settings: ContentId,
    /// The same, as a folder of format version 1 has it.
    settings_in_version_1: ContentId,
    /// Of what `--ship` names.
    shipped: Option<ContentId>,
    /// Of what else decides the order of candidates.
    path: ContentId,
}

impl Fingerprint {
    /// The evaluator is as the user gave it, before any run has settled its behaviour.
    pub fn new<S>(
        config: &RunConfig,
        prepared: &PreparedEvaluator,
        files: &UserFiles,
        generators: &[AnyGenerator<S>],
    ) -> Self {
        let evaluator = &prepared.evaluator;
        let mut env = evaluator.env.clone();
        env.sort();
        for (_, value) in &mut env {
            let hash = blake3::hash(value.as_bytes());
            *value = OsString::from_vec(hash.as_bytes()[..VALUE_HASH_BYTES].into());
        }
        let hash = |program| Bytes::from(json!(program).to_string());
        let contents = Vec::from_iter(files.programs.iter().map(hash));
        let with_programs = |text: String| ContentId::of(&[&[text.into()], &contents[..]].concat());
        let old = migration::fingerprint_text_of_version_1(config, evaluator, &env, prepared.input);
        let names = Vec::from_iter(generators.iter().map(|generator| &generator.about().name));
        let path = json!([SEARCH_VERSION, names, deciding(config, evaluator, &[])["search"]]);
        let commands =
            evaluator.commands().map(|words| Vec::from_iter(words.iter().map(Word::from)));
        let settings = json!([deciding(config, evaluator, &env), Vec::from_iter(commands)]);
        Self {
            settings: with_programs(settings.to_string()),
            settings_in_version_1: with_programs(old),
            shipped: files.shipped,
            path: ContentId::of(&[path.to_string().into()]),
        }
    }

    /// Why the verdicts since `start` no longer count, if they do not.
    pub fn change_since(&self, start: &Start) -> Option<&'static str> {
        if start.panga_version != VERSION {
            return Some("Panga's version has changed");
        }
        if start.shipped.is_some_and(|shipped| Some(shipped) != self.shipped) {
            return Some("A file that --ship names has changed");
        }
        let is_same = [self.settings, self.settings_in_version_1].contains(&start.fingerprint);
        (!is_same).then_some("The evaluator or the search options have changed")
    }

    /// Whether the search since `start` is sure to have tried candidates in today's order.
    pub fn has_path_of(&self, start: &Start) -> bool {
        start.path == Some(self.path)
    }

    /// `start`, for a search with these settings.
    pub fn stamp(&self, start: Start) -> Start {
        Start {
            panga_version: VERSION.into(),
            fingerprint: self.settings,
            shipped: self.shipped,
            path: Some(self.path),
            ..start
        }
    }
}

/// The settings that decide verdicts or the search's path, apart from the commands' words. Only
/// those that are set count, so that a new option changes no stored fingerprint.
fn deciding(
    config: &RunConfig,
    evaluator: &Evaluator,
    env: &[(OsString, OsString)],
) -> serde_json::Value {
    let variable = |(name, value): &(_, _)| Variable {
        name: OsString::clone(name),
        value: Some(OsString::clone(value)),
    };
    let mut deciding = RunConfig {
        behaviour: BehaviourConfig { command: Vec::new(), ..config.behaviour.clone() },
        generators: config.generators.clone(),
        search: config.search.without_defaults(),
        limits: config.limits.clone(),
        environment: EnvironmentConfig {
            env: env.iter().map(variable).collect(),
            writable: evaluator.writable.iter().map(Into::into).collect(),
            network: evaluator.network,
            ..Default::default()
        },
        ..RunConfig::default()
    };
    deciding.generators.plugins = Default::default();
    deciding.set_values()
}
