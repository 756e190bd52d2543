//! Runs a script around a vendor's library, one line of JSON in and one out.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::harness::{project_file, tool};

/// A file that `scripts/install-test-tools` puts in place.
pub fn installed(path: &str) -> Option<PathBuf> {
    tool(&project_file(&format!("target/tools/{path}")))
}

pub struct Driver(RefCell<Child>);

impl Driver {
    pub fn start(interpreter: &Path, script: &str, args: &[&str]) -> Self {
        let mut command = Command::new(interpreter);
        command.arg(project_file(&format!("tests/e2e/channels/{script}"))).args(args);
        Self(RefCell::new(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()))
    }

    pub fn ask(&self, request: &Value) -> Value {
        let (mut process, mut answer) = (self.0.borrow_mut(), String::new());
        writeln!(process.stdin.as_mut().unwrap(), "{request}").unwrap();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap_or_else(|_| panic!("the vendor's library refused {request}"))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.get_mut().wait();
    }
}
