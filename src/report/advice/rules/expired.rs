//! `expired-keys`: keys past their time that the server had not freed yet.

use crate::report::advice::Finding;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::Lot;

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Expired).filter(|(_, group)| keyspace.matters(group.bytes));
    lots.map(|(family, group)| Finding {
        rule: "expired-keys",
        evidence: format!("{} had expired when the dump was saved.", group.counted("key")),
        remedy: "Run a full SCAN on the primary, which frees each expired key that it meets. If \
                 they keep piling up, raise active-expire-effort."
            .into(),
        catch: "More effort takes CPU time from commands. A replica holds such keys until its \
                primary frees them.",
        ..keyspace.changing(family, group, group.bytes, group.replaced_by(0, 0))
    })
    .collect()
}
