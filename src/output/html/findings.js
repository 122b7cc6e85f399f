// Each finding as a line that opens to its remedy.

/** @import { Row, Section } from "./data.js" */
import { rowsOf } from "./data.js";
import { button, definitions, make } from "./dom.js";

const FIRST_FINDINGS = 6;

/** @param {Row} row */
function finding(row) {
  const rule = row.text("rule").replaceAll("-", " ").replace("ttl", "TTL");
  const saves = row.number("saving_bytes") > 0;
  const overlaps = saves && !row.number("in_total");
  const line = make(
    "summary",
    "",
    make("span", `severity ${row.text("severity")}`, row.text("severity")),
    make("span", "subject", make("strong", "", rule), make("bdi", "", row.text("subject"))),
    make("span", overlaps ? "saving overlaps" : "saving"),
    make("span", "evidence", row.text("evidence")),
  );
  if (saves) line.children[2]?.append(`${overlaps ? "or " : "saves "}${row.text("saving_bytes")}`);
  const commands = row.text("commands");
  const details = definitions([
    ["What to do", row.text("remedy")],
    ["The catch", row.text("catch")],
    ["The saving", overlaps ? "It overlaps other savings, so it is left out of the total." : ""],
    ["To start with", commands && make("code", "", commands)],
  ]);
  return make("details", "finding", line, details);
}

/** @param {Section} section */
export function findings(section) {
  const all = rowsOf(section).map(finding);
  if (!all.length) return make("p", "", "No rule found anything to change.");
  const list = make("div", "findings", ...all);
  if (all.length > FIRST_FINDINGS + 1) {
    const later = all.slice(FIRST_FINDINGS);
    const showAll = () => {
      for (const element of later) element.classList.remove("later");
      later[0]?.querySelector("summary")?.focus();
      more.remove();
    };
    const more = button("more", showAll, `Show ${later.length} more`);
    for (const element of later) element.classList.add("later");
    list.append(more);
  }

  // Paper cannot be clicked.
  addEventListener("beforeprint", () => {
    const closed = all.filter((element) => !element.open);
    const toggle = () => {
      for (const element of closed) element.toggleAttribute("open");
    };
    toggle();
    addEventListener("afterprint", toggle, { once: true });
  });
  return list;
}
