use std::os::unix::fs::{PermissionsExt, symlink};

use panga_proto::Step;
use tempfile::TempDir;

use super::*;

/// A planner, a link to it, and beside them the folder `work` in which the user types.
struct Home {
    _folder: TempDir,
    path: PathBuf,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap();
        for file in ["planner/bin/search", "planner/a=b", "work/plan", "work/task", "work/lib/m"] {
            fs::create_dir_all(path.join(file).parent().unwrap()).unwrap();
            fs::write(path.join(file), file).unwrap();
        }
        symlink("planner", path.join("current")).unwrap();
        Self { _folder: folder, path }
    }

    fn ship(&self, paths: &[&str]) -> Shipments {
        let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
        Shipments::find(&self.path.join("work"), &paths).unwrap()
    }

    /// Checks what words become, where `~` is the home and `@` its copy on a worker.
    fn assert_rewrites(&self, shipped: &[&str], words: &[(&str, &str)]) {
        let home = self.path.to_str().unwrap();
        for (typed, expected) in words {
            let word = OsString::from(typed.replace('~', home));
            let rewritten = self.ship(shipped).for_workers(&Evaluator {
                steps: vec![Step::new(vec![word.clone()], Vec::new())],
                files: vec!["task".into()],
                env: vec![("NAME".into(), word)],
                ..Evaluator::default()
            });
            assert_eq!(rewritten.steps[0].command[0], rewritten.env[0].1);
            let text = rewritten.steps[0].command[0].to_str().unwrap();
            assert_eq!(text.replace(home, "~").replace("\0~", "@"), *expected);
        }
    }

    fn packed(&self, path: &str) -> Vec<u8> {
        let (shipments, mut archive) = (self.ship(&[path]), Vec::new());
        shipments.pack(shipments.iter().next().unwrap(), &mut archive).unwrap();
        archive
    }
}

#[test]
fn paths_into_a_shipment_are_rewritten_however_they_are_typed() {
    Home::new().assert_rewrites(
        &["../planner", "lib"],
        &[
            ("~/planner/bin/search", "@/planner/bin/search"),
            ("~/planner/not-there", "@/planner/not-there"),
            ("../planner/bin/", "@/planner/bin/"),
            ("../planner/a=b", "@/planner/a=b"),
            ("~/current/bin", "@/planner/bin"),
            ("--with=../planner", "--with=@/planner"),
            ("lib:/usr/lib::~/planner/bin", "@/work/lib:/usr/lib::@/planner/bin"),
            ("~/planner/../work/plan", "~/planner/../work/plan"),
            ("~/planner-2", "~/planner-2"),
            ("astar(lmcut(),bound=5)", "astar(lmcut(),bound=5)"),
        ],
    );
}

#[test]
fn a_shipped_link_keeps_its_name() {
    Home::new().assert_rewrites(&["../current"], &[("~/planner/bin", "@/current/bin")]);
}

#[test]
fn the_candidate_and_outputs_stay_in_the_fresh_folder_when_the_working_folder_is_shipped() {
    let same = ["task", "./task", "plan", "out/plan", "", "--a="].map(|word| (word, word));
    Home::new().assert_rewrites(&["."], &same);
    Home::new().assert_rewrites(&["."], &[(".", "@/work"), ("./plan", "@/work/plan")]);
}

#[test]
fn what_lies_within_a_shipment_is_not_sent_twice() {
    let home = Home::new();
    assert_eq!(
        home.ship(&["../planner/bin/search", "../planner", "../planner/"]).iter().count(),
        1
    );
}

#[test]
fn an_archive_depends_on_contents_and_run_bits_but_not_on_times() {
    let home = Home::new();
    let (search, before) = (home.path.join("planner/bin/search"), home.packed("../planner"));
    File::open(&search).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(home.packed("../planner") == before);
    fs::set_permissions(&search, fs::Permissions::from_mode(0o700)).unwrap();
    assert!(home.packed("../planner") != before);
}

#[test]
fn links_into_the_shipment_move_with_it_and_others_stay() {
    let home = Home::new();
    let planner = home.path.join("planner");
    symlink(planner.join("bin/search"), planner.join("absolute")).unwrap();
    symlink("../absolute", planner.join("bin/relative")).unwrap();
    symlink("/bin/sh", planner.join("system")).unwrap();
    let worker = tempfile::tempdir().unwrap();
    tar::Archive::new(&home.packed("../planner")[..]).unpack(&worker).unwrap();
    fs::remove_dir_all(&planner).unwrap();
    let copy = worker.path().join(planner.strip_prefix("/").unwrap());
    assert_eq!(fs::read_to_string(copy.join("bin/relative")).unwrap(), "planner/bin/search");
    assert_eq!(fs::read_link(copy.join("system")).unwrap(), Path::new("/bin/sh"));
}

#[test]
fn a_missing_path_is_named() {
    let error = Shipments::find(&Home::new().path, &["gone".into()]).err().unwrap();
    assert!(error.to_string().starts_with("cannot ship gone: No such file"), "{error}");
}
