//! Loads case files, and lays their cases out as runs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use include_dir::{Dir, include_dir};
use schemars::schema_for;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::case::{Case, CaseFile, Citation, FORMAT, Setup, Suite};
use super::step::{Step, TryTool};
use super::target::{Era, Target};
use super::{lint, table};
use crate::official::validate;
use crate::report::Listed;

/// How the full name of each check of a `--call` begins.
pub const CALLS: &str = "protocol/call/";
const BOTH_ERAS: [Target; 2] = [Target::Era(Era::Legacy), Target::Era(Era::Modern)];

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// One case in one era or revision.
pub struct Run {
    pub suite: Suite,
    /// `<file>/<case>@<target>`.
    pub name: String,
    pub target: Target,
    /// With its file's settings filled in.
    pub case: Case,
}

impl Run {
    pub fn listed(&self) -> Listed {
        Listed {
            suite: self.suite.name().to_owned(),
            name: self.name.clone(),
            point: self.case.point.clone(),
            clause: self.case.clause.clause(self.target.newest()),
        }
    }

    pub fn may_share_with(&self, next: &Self) -> bool {
        let (ours, theirs) = (&self.case.setup, &next.case.setup);
        let same_launch =
            ours.arguments() == theirs.arguments() && ours.env == theirs.env && ours.handshake == theirs.handshake;
        same_launch && self.target == next.target && [ours.share, theirs.share] == [Some(true); 2]
    }
}

/// The runs of the cases that are built in, suite by suite.
pub fn built_in() -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for file in BUILT_IN.dirs().flat_map(Dir::files) {
        let text = str::from_utf8(file.contents())?;
        runs.extend(runs_of(file.path(), text, |_, _| Ok(())).with_context(|| unusable(file.path()))?);
    }
    runs.sort_by_key(|run| run.suite);
    Ok(runs)
}

/// The runs of a user's files, which are first searched for mistakes.
pub fn load(paths: &[PathBuf]) -> Result<Vec<Run>> {
    // The published schema has limits that serde does not know.
    let validator = jsonschema::validator_for(schema_for!(Case).as_value())?;
    let check =
        |case: &Case, json: &Value| validate(&validator, json).map_err(Error::msg).and_then(|()| lint::check(case));
    let (mut runs, mut names) = (Vec::new(), HashSet::new());
    for path in paths {
        let read = || runs_of(path, fs::read_to_string(path)?.trim_start_matches('\u{feff}'), check);
        for run in read().with_context(|| unusable(path))? {
            let name = run.listed().full_name();
            ensure!(names.insert(name.clone()), "{}: two cases have the name {name}", unusable(path));
            runs.push(run);
        }
    }
    runs.sort_by_key(|run| run.suite);
    Ok(runs)
}

/// A run in each era for each `--call`. The second call of a tool is named `TOOL/2`.
pub fn calls(calls: &[TryTool]) -> Vec<Run> {
    let mut runs = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let name = match calls[..index].iter().filter(|earlier| earlier.tool == call.tool).count() {
            0 => call.tool.clone(),
            earlier => format!("{}/{}", call.tool, earlier + 1),
        };
        let case = Case {
            name,
            point: format!("A call of {} gets a well-formed result that fits its outputSchema.", call.tool),
            clause: Citation::Rule("docs/harness.md#calling-tools".into()),
            setup: Setup::default(),
            steps: vec![Step::TryTool(call.clone())],
        };
        runs.extend(BOTH_ERAS.map(|target| Run {
            suite: Suite::Protocol,
            name: format!("call/{}@{}", case.name, target.name()),
            target,
            case: case.clone(),
        }));
    }
    runs
}

fn unusable(path: &Path) -> String {
    format!("cannot use the cases in {}", path.display())
}

fn runs_of(path: &Path, text: &str, check: impl Fn(&Case, &Value) -> Result<()>) -> Result<Vec<Run>> {
    let file: CaseFile = serde_json::from_str(text)?;
    ensure!(file.version == FORMAT, "its version is {}, and this release reads version {FORMAT}", file.version);
    let cases = file.cases.iter().map(|entry| cases_of(entry, text)).collect::<Result<Vec<_>>>()?;

    let stem = path.file_stem().unwrap_or_default().display();
    let (mut runs, mut names) = (Vec::new(), HashSet::new());
    for (mut case, json) in cases.into_iter().flatten() {
        ensure!(names.insert(case.name.clone()), "two cases have the name {}", case.name);
        check(&case, &json).with_context(|| format!("the case {}", case.name))?;
        case.setup = case.setup.or(&file.setup);
        for target in case.setup.targets.take().unwrap_or(BOTH_ERAS.into()) {
            let name = format!("{stem}/{}@{}", case.name, target.name());
            runs.push(Run { suite: file.suite, name, target, case: case.clone() });
        }
    }
    // Only neighbours can share a process.
    runs.sort_by_key(|run| run.target);
    Ok(runs)
}

/// The cases that one entry of the file `text` stands for, each with its JSON.
fn cases_of(entry: &RawValue, text: &str) -> Result<Vec<(Case, Value)>> {
    let mut json: Value = serde_json::from_str(entry.get())?;
    let name = format!("the case {}", json["name"].as_str().unwrap_or("without a name"));
    let Some(rows) = json.as_object_mut().and_then(|members| members.remove("rows")) else {
        // Read from the file, the error has a line.
        let with_line = |error| serde_json::from_str::<Case>(&in_place(entry.get(), text)).err().unwrap_or(error);
        return Ok(vec![(Case::deserialize(&json).map_err(with_line).context(name)?, json)]);
    };
    let typed = |(json, row): (Value, usize)| {
        let place = || format!("the case {}, row {row}", json["name"].as_str().unwrap_or_default());
        Ok((Case::deserialize(&json).with_context(place)?, json))
    };
    table::cases(&json, &rows).context(name)?.into_iter().zip(1..).map(typed).collect()
}

/// `part`, at the line and column that it has in `text`.
fn in_place(part: &str, text: &str) -> String {
    let before = &text[..text.find(part).unwrap_or_default()];
    before.replace(|character| character != '\n', " ") + part
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_cases_have_none_of_the_mistakes_that_a_user_is_told_of() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
        let paths: Vec<_> = BUILT_IN.dirs().flat_map(Dir::files).map(|file| folder.join(file.path())).collect();
        assert_eq!(load(&paths).unwrap().len(), built_in().unwrap().len());
    }
}
