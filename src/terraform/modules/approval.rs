//! A module's plan, on its way to the apply. It is the JSON report that `--expect` reads,
//! but with digests for values, since it lies in the state. It is compressed, since the
//! apply gets it in its environment.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};

use crate::change::{Approval, Code, Error, Outcome, Record};
use crate::report::{self, Dialect, reviewed};

/// Packs all that `plan` would write.
pub fn pack(plan: &Outcome) -> Result<String, Error> {
    let writes = plan
        .records
        .iter()
        .filter(|record| record.writes() || record.is_approved_by_content());
    let bare = |record: &Record| Record {
        location: None,
        notes: Vec::new(),
        warnings: Vec::new(),
        ..record.digested()
    };
    let plan = Outcome {
        target: plan.target.clone(),
        records: writes.map(bare).collect(),
        ..Outcome::new(plan.mode)
    };
    let json = report::json(&plan, Dialect::Terraform);
    let mut packed = Vec::new();
    GzEncoder::new(json.as_bytes(), Compression::default()).read_to_end(&mut packed)?;
    Ok(BASE64_STANDARD.encode(packed))
}

/// The approval of the plan that `pack` was given.
pub fn unpack(text: &str) -> Result<Approval, Error> {
    let packed = BASE64_STANDARD.decode(text).unwrap_or_default();
    match reviewed::parse(GzDecoder::new(packed.as_slice())) {
        Ok((_, records)) => Ok(Approval::of_digests(records)),
        Err(_) => Err(Error::new(
            Code::BadPlan,
            "the plan cannot be read; plan again",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Action, Change, Mode, Side, Subject, Target};

    #[test]
    fn a_packed_plan_holds_no_value_and_covers_only_itself() {
        let update = |from: &str| Record {
            changes: vec![Change::new("a", Side::Shown(from.into()), Side::Absent)],
            ..Record::new(Subject::new("", "Kind", None, "a"), Action::Update)
        };
        let plan = Outcome {
            target: Some(Target {
                context: None,
                server: "https://a".into(),
            }),
            records: vec![update("planned")],
            ..Outcome::new(Mode::DryRun)
        };
        let approval = unpack(&pack(&plan).unwrap()).unwrap();
        assert!(!format!("{approval:?}").contains("planned"));
        assert_eq!(approval.check(&update("planned")), Ok(()));
        assert!(approval.check(&update("hotfix")).is_err());
        assert!(unpack("cut short").is_err());
    }
}
