// The top of the page: what it is about, and the few figures that a reader should leave with.

/** @import { Section } from "./data.js" */
import { factsOf, rowsOf } from "./data.js";
import { make } from "./dom.js";

/** @typedef {Map<string, Section>} Sections */

/** @param {Sections} sections */
export function heading(sections) {
  const summary = factsOf(sections.get(""));
  const shards = sections.get("shards");
  const [first, ...others] = shards ? rowsOf(shards) : [];
  const source = `${first?.text("source")}${others.length ? ` and ${others.length} more` : ""}`;
  document.title = `Memory report: ${source}`;
  const parts = [
    ["", source],
    ["saved ", summary.text("saved_at")],
    ["sized for ", summary.text("model")],
    ["only the keys of ", summary.text("selection")],
  ];
  const line = parts.filter(([, text]) => text).map((part) => part.join(""));
  return make("header", "", make("h1", "", "Memory report"), make("p", "", line.join(" · ")));
}

/**
 * @param {string} name
 * @param {string} value Without one, there is no figure.
 * @param {string} note
 * @param {string} tone
 */
function figure(name, value, note, tone = "") {
  const parts = [make("dd", `value ${tone}`, value), make("dd", "note", note)];
  return value ? [make("div", "figure", make("dt", "", name), ...parts)] : [];
}

/** @param {Sections} sections */
export function figures(sections) {
  const facts = (/** @type {string} */ id) => factsOf(sections.get(id));
  const [summary, savings, change] = [facts(""), facts("savings"), facts("change")];
  const since = facts("days").text("saved_at").split(" ")[0];
  const daysLeft = facts("rate").text("days_left") && Math.floor(facts("rate").number("days_left"));
  const memory = summary.number("estimated_bytes")
    ? `${summary.text("estimated_bytes")} of it is an estimate`
    : `${summary.text("file_size")} on disk`;
  const withTtl = summary.text("ttl_share") && `${summary.text("ttl_share")} have a TTL`;
  const saving = savings.number("saving_bytes") ? savings.text("saving_bytes") : "";
  const full = daysLeft === "" ? "" : `, full in ${daysLeft} d`;
  const limit = `of ${summary.text("maxmemory")}${full}`;
  const all = [
    figure("Memory", summary.text("total_bytes"), memory),
    figure("Keys", summary.text("keys"), withTtl),
    figure("Could be saved", saving, `${savings.text("saving_share")} of the memory`, "down"),
    figure("Never expires", summary.text("bytes_without_ttl"), "in keys without a TTL"),
    figure(
      "Growth",
      change.text("bytes_change"),
      `${change.text("growth")} since ${since}`,
      change.number("bytes_change") > 0 ? "up" : "",
    ),
    figure("Limit in use", summary.text("maxmemory_share"), limit),
  ];
  return make("dl", "cards", ...all.flat());
}
