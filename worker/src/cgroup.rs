//! Finds the memory limit that a container, a Slurm job or a systemd unit puts on this process.

use std::fs;
use std::path::Path;

/// The files that hold a limit, in versions 2 and 1. Above `memory.high` the kernel slows
/// processes down so much that they seem to hang.
const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

/// The lowest memory limit in bytes on this process's control group and those that contain it.
pub fn memory_limit() -> Option<u64> {
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).ok();
    lowest_limit(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
}

/// The arguments are in the formats of cgroups(7) and proc_pid_mountinfo(5).
fn lowest_limit(groups: &str, mounts: &str) -> Option<u64> {
    let has_memory = |list: &str| list.split(',').any(|name| name == "memory");
    let limit_under = |mount: &str| {
        let (place, kind) = mount.split_once(" - ")?;
        let [_, _, _, root, mount_point, ..] = place.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let group = groups.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_mounted_here = match kind.split(' ').collect::<Vec<_>>()[..] {
                ["cgroup2", ..] => controllers.is_empty(),
                ["cgroup", _, options] => has_memory(options) && has_memory(controllers),
                _ => false,
            };
            is_mounted_here.then_some(group)
        })?;
        // A container may have only its own part of the hierarchy mounted.
        let group = Path::new(group).strip_prefix(root).unwrap_or(Path::new(""));
        let folders = group.ancestors().map(|group| Path::new(mount_point).join(group));
        let files = folders.flat_map(|folder| LIMIT_FILES.map(|name| folder.join(name)));
        files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
    };
    mounts.lines().filter_map(limit_under).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit where a hierarchy with these `files` is mounted from `root` down.
    fn limit(groups: &str, root: &str, kind: &str, files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{content}\n")).unwrap();
        }
        let mount_point = folder.path().display();
        lowest_limit(groups, &format!("35 24 0:30 {root} {mount_point} rw shared:9 - {kind}\n"))
    }

    #[test]
    fn a_slurm_task_has_the_limit_of_its_job() {
        let files = [
            ("slurm/job_7/memory.max", "4000"),
            ("slurm/job_7/step_0/memory.max", "max"),
            ("slurm/job_8/memory.max", "10"),
        ];
        assert_eq!(
            limit("0::/slurm/job_7/step_0\n", "/", "cgroup2 cgroup2 rw", &files),
            Some(4000)
        );
        assert_eq!(limit("0::/other\n", "/", "cgroup2 cgroup2 rw", &files), None);
    }

    #[test]
    fn a_unit_has_the_lower_of_its_two_limits() {
        let files = [("a.service/memory.max", "4000"), ("a.service/memory.high", "3000")];
        assert_eq!(limit("0::/a.service\n", "/", "cgroup2 cgroup2 rw", &files), Some(3000));
    }

    #[test]
    fn version_1_is_read_where_a_container_sees_only_its_part() {
        let groups = "5:cpu,cpuacct:/elsewhere\n4:memory:/docker/1/inner\n0::/\n";
        let files = [("memory.limit_in_bytes", "4000"), ("inner/memory.limit_in_bytes", "2000")];
        assert_eq!(limit(groups, "/docker/1", "cgroup cgroup rw,memory", &files), Some(2000));
        assert_eq!(limit(groups, "/docker/1", "cgroup cgroup rw,cpu,cpuacct", &files), None);
    }
}
