// The live inbox: a list of conversations, and the one that is open.
import { el } from "../chat/dom.js";
import { Socket } from "../chat/socket.js";
import { Composer } from "./inbox/composer.js";
import { showAdvice, showDetails } from "./inbox/details.js";
import { clearLines, lastShown, showLines } from "./inbox/lines.js";
import { refreshList, showList } from "./inbox/list.js";
import { $, customerOf, draw, fill, locale, session, tell, words } from "./inbox/page.js";

const CLASHES = ["just_answered", "assigned_elsewhere"];
let openId = "";
let shown = null; // what the server last said of the open conversation
let advisedAt = Infinity; // the offset that the model's advice goes up to

const socket = new Socket({
  url: () => `${location.origin.replace("http", "ws")}/ws/inbox/`,
  onFrame: (frame) => handlers[frame.type]?.(frame),
  onDrop: () => warn(words.offline),
});
const warn = (text) => tell($("trouble"), text);
const act = (frame) => warn(socket.send({ conversation: openId, ...frame }) ? "" : words.offline);
const composer = new Composer(act);

const handlers = {
  hello({ now, user }) {
    Object.assign(session, { user, clockError: Date.now() - Date.parse(now) });
    warn("");
    if (!shown) return open();
    // After a break in the line, the draft stays as it is. Advice that was on its way is lost.
    if (advisedAt === Infinity) showAdvice({});
    act({ type: "open" });
  },
  list: showList,
  conversation(row) {
    if (row.id !== openId) return;
    const isFirst = !shown;
    show(row);
    showHeading(row);
    showDetails(row, act);
    showLines(row);
    if (row.events.some(({ kind, offset }) => kind === "message" && offset > advisedAt)) {
      $("advise").hidden = false;
      if (row.events.some(({ source }) => source === "staff")) $("suggestion").hidden = true;
    }
    if (isFirst && row.has_model && row.waiting_since) askAdvice();
  },
  canned: (frame) => composer.showCanned(frame),
  advice(frame) {
    if (frame.conversation !== openId) return;
    advisedAt = frame.offset ?? Infinity;
    showAdvice(frame, (reply) => {
      showAside(false);
      composer.suggest(reply);
    });
  },
  done: ({ id }) => composer.confirm(id),
  error({ code, detail }) {
    if (CLASHES.includes(code)) return composer.warn(detail);
    warn(words.errors[code] ?? detail);
    if (code === "gone") show(null);
    else if (shown) showHeading(shown);
    if (code === "signed_out" || code === "forbidden_origin") socket.close();
  },
};

function show(row) {
  shown = row;
  $("open").hidden = $("aside").hidden = !row;
  $("nothing-open").hidden = Boolean(row);
}

function showHeading(row) {
  const state = row.resolved_at ? words.resolved : row.handed_off ? row.reason : words.withAgent;
  $("who").textContent = customerOf(row);
  $("about").textContent = $("about").title = [row.agent, state, row.is_agent_helping && words.helping].filter(Boolean).join(" · ");
  draw($("assignee"), row.colleagues, () => [
    el("option", { value: "" }, words.unassigned),
    ...row.colleagues.map(({ username, name }) => el("option", { value: username }, username === session.user ? fill("you", name) : name)),
  ]);
  $("assignee").value = row.assignee;
  $("assignee").disabled = $("reply").hidden = !row.may_answer;
  const offered = {
    "take-over": !row.resolved_at && !(row.taken_by && row.assignee === session.user),
    "hand-back": row.handed_off,
    resolve: !row.resolved_at,
    reopen: row.resolved_at,
  };
  for (const [id, applies] of Object.entries(offered)) $(id).hidden = !(applies && row.may_answer);
  const isTheirs = row.handed_off && row.assignee && row.assignee !== session.user;
  tell($("theirs"), isTheirs ? fill("assignedTo", row.assignee_name) : "");
  $("typing").textContent = row.typing.length ? fill("typing", new Intl.ListFormat(locale).format(row.typing)) : "";
}

function askAdvice() {
  showAdvice({ isAsking: true });
  act({ type: "advise" });
}

/** Where there is no room for the details beside the transcript, they lie over it. */
function showAside(isShown) {
  $("aside").classList.toggle("over", isShown);
  $("more").ariaExpanded = isShown;
}

function open() {
  openId = location.hash.slice(1);
  advisedAt = Infinity;
  composer.open(openId);
  clearLines();
  show(null);
  showAdvice({});
  showAside(false);
  warn("");
  refreshList();
  if (openId) act({ type: "open" });
}

for (const id of ["take-over", "hand-back", "resolve", "reopen"]) {
  $(id).onclick = () => act({ type: id.replace("-", "_"), seen: lastShown() });
}
$("assignee").onchange = ({ target }) => act({ type: "assign", to: target.value });
$("advise").onclick = askAdvice;
$("more").onclick = $("to-approve").onclick = () => showAside(true);
$("less").onclick = () => showAside(false);
addEventListener("hashchange", open);

// The inbox ends where the window does, whatever stands above it.
const fit = () => $("inbox").style.setProperty("--top", `${$("inbox").getBoundingClientRect().top + scrollY}px`);
new ResizeObserver(() => requestAnimationFrame(fit)).observe($("inbox").parentElement);
socket.open();
