//! What every job on a pool may read. `/etc` holds secrets, so only parts of it are named.

use std::fs;
use std::path::{Path, PathBuf};

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/var/lib/texmf",
    "/var/lib/ghc",
    "/var/cache/fontconfig",
    "/dev/random",
    "/dev/urandom",
];

/// Names in `/etc`, separated by white space. A `*` at the end stands for any version or suffix.
const SETTINGS: &str = "
    ld.so.* ld-musl-* localtime timezone locale.alias passwd group nsswitch.conf
    os-release lsb-release debian_version redhat-release
    mime.types magic magic.mime terminfo inputrc fonts papersize xml sgml gitattributes
    ssl/openssl.cnf pki/tls/openssl.cnf pki/tls/openssl.d crypto-policies gnutls/config
    java* perl* python* texmf texlive R clang* gdb ocamlfind.conf* ldc2.conf fpc* mono/config
    ghostscript groff ImageMagick* maven/m2.conf maven/logging ccache.conf";

/// Settings that may hold passwords, and whose programs fail if they exist but cannot be read.
/// A job finds them empty.
pub const BLANKED: &[&str] = &[
    "/etc/gitconfig",
    "/etc/npmrc",
    "/etc/pip.conf",
    "/etc/gemrc",
    "/etc/wgetrc",
    "/etc/mercurial/hgrc",
    "/etc/profile",
    "/etc/bash.bashrc",
];

/// What a job with the network may read besides.
pub const NETWORK: &[&str] = &[
    "/etc/hosts",
    "/etc/host.conf",
    "/etc/resolv.conf",
    "/etc/gai.conf",
    "/etc/services",
    "/etc/protocols",
    "/etc/ssl/certs",
    "/etc/pki/ca-trust",
];

/// Those that this machine has. Links into `/usr` are left out, since each rule takes time at the
/// start of every job.
pub fn system_paths() -> Vec<PathBuf> {
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    let mut paths: Vec<PathBuf> = SYSTEM.iter().map(Into::into).collect();
    for name in SETTINGS.split_whitespace() {
        match name.strip_suffix('*') {
            Some(start) => {
                let versions =
                    names.iter().filter(|name| name.to_string_lossy().starts_with(start));
                paths.extend(versions.map(|name| Path::new("/etc").join(name)));
            }
            None => paths.push(Path::new("/etc").join(name)),
        }
    }
    paths.retain(|path| {
        path.canonicalize().is_ok_and(|real| real == *path || !real.starts_with("/usr"))
    });
    paths
}
