//! A job on a pool reads about itself and the machine, and nothing about other processes.

use std::process::{Command, Stdio};

use panga_worker::Site;

use crate::fixture::*;
use crate::machines::on_each_machine;

#[test]
fn a_job_on_a_pool_cannot_read_about_a_bystander() {
    on_each_machine(|fixture, site| {
        let mut bystander = Command::new("sh");
        bystander.args(["-c", "read line", "pass-word"]).env("SECRET", "pass-word");
        let mut bystander = bystander.stdin(Stdio::piped()).spawn().unwrap();
        let script = format!(
            "P=/proc/{0}; ln -s $P/cmdline link
             for file in $P/cmdline $P/task/*/cmdline /proc/self/../{0}/cmdline link \
                 /proc/self/root$P/cmdline /usr/..$P/cmdline $P/environ; do cat $file; done
             cd $P; cat cmdline; true",
            bystander.id()
        );
        let leaks = fixture.output(shell(&script)).matches("pass-word").count();
        assert!(if *site == Site::Local { leaks >= 7 } else { leaks == 0 }, "{leaks}");
        bystander.wait().unwrap();
    });
}

#[test]
fn a_job_reads_about_its_own_processes_and_the_machine() {
    let script = r#"set -e
        for file in meminfo cpuinfo stat mounts sys/kernel/osrelease self/maps self/cgroup \
            thread-self/stat $$/status $$/task/$$/stat; do grep -q . /proc/$file; done
        cat /proc/self/comm; cd /proc/$$; cat comm; echo piped | cat /dev/stdin /proc/self/fd/0"#;
    on_each_machine(|fixture, _| assert_eq!(fixture.output(shell(script)), "cat\nsh\npiped\n"));
}

#[test]
fn ordinary_tools_start_on_a_pool_and_secrets_stay_unreadable() {
    let script = r#"set -e
        git init -q .; git add input; git status -s
        node -p 'require("crypto").createHash("md5").digest("hex").length'
        python3 -c 'import mimetypes; print(mimetypes.guess_type("a.pdf")[0])'
        for secret in /etc/shadow /etc/gitconfig /etc/environment /etc/fstab /etc/ssl/private/*; do
            cat $secret 2>/dev/null | head -c 1
        done"#;
    assert_eq!(Fixture::at(pool()).output(shell(script)), "A  input\n32\napplication/pdf\n");
}
