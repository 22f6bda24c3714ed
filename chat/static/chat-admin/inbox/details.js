// Beside the transcript: approvals, the model's advice, the customer and what was looked up.
import { button, el } from "../../chat/dom.js";
import { approvalCard } from "./approvals.js";
import { $, customerOf, draw, moment, tell, words } from "./page.js";

const pairs = (entries) =>
  el("dl", {}, ...entries.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", { dir: "auto" }, value))));

function section(id, data, children) {
  draw($(id), data, children);
  $(id).parentElement.hidden = !$(id).children.length;
}

/** `act` sends a frame about this conversation. */
export function showDetails(row, act) {
  const decide = row.may_answer && ((type, approval) => act({ type, approval }));
  section("approvals", [row.approvals, row.may_answer], () => row.approvals.map((one) => approvalCard(one, words, decide)));
  $("to-approve").hidden = !row.needs_approval;
  $("advice").hidden = !row.has_model;
  section("customer", [row.id, row.customer, row.details, row.email], () => {
    const name = customerOf(row);
    const known = [[words.replyAddress, row.email], ...row.details, [words.started, moment(row.started_at)]];
    return [
      row.customer_url ? el("a", { href: row.customer_url }, name) : el("span", {}, name),
      pairs(known.filter(([, value]) => value)),
    ];
  });
  section("looked-up", row.looked_up, () => row.looked_up.map(call));
  section("earlier", row.earlier, () =>
    row.earlier.map(({ id, title, at }) => el("p", {}, el("a", { href: `#${id}`, dir: "auto" }, title), el("small", {}, moment(at)))),
  );
  $("traces").href = row.url;
}

function call({ tool, status, arguments: given, result }, place) {
  const badge = status === "ok" ? "" : el("span", { class: "badge bad" }, status === "unknown" ? words.unknown : words.failed);
  const title = el("summary", {}, el("b", {}, tool), " ", el("bdi", {}, given), " ", badge);
  return el("details", place ? {} : { open: "" }, title, pairs(result));
}

/** `use` is given the suggested reply. */
export function showAdvice({ summary = "", reply = "", trouble = "", isAsking = false }, use) {
  tell($("summary"), isAsking ? words.thinking : trouble || summary);
  $("summary").className = summary ? "" : "quiet";
  $("suggestion").hidden = !reply;
  $("suggestion").replaceChildren(
    el("small", {}, words.suggested),
    el("p", { dir: "auto" }, reply),
    button("button small", () => use(reply), words.use),
  );
  $("advise").hidden = isAsking || Boolean(summary);
}
