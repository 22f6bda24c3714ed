// What the inbox's parts share: its elements, its words and the server's clock.

export const $ = (id) => document.getElementById(id);
export const words = JSON.parse($("inbox-words").textContent);
export const locale = document.documentElement.lang;
export const session = { user: "", clockError: 0 };

export const fill = (name, value) => words[name].replace("%s", () => value);
export const now = () => Date.now() - session.clockError;

/** Guests are told apart by the start of their conversation's reference. */
export const customerOf = (row) => row.customer || `${words.guest} ${row.id.slice(0, 5).toUpperCase()}`;

/** On the agent's clocks, in which it came: with the date unless it is today, and the zone unless it is the reader's. */
export function moment(text) {
  const offset = text.slice(-6);
  const clock = new Date(`${text.slice(0, -6)}Z`);
  const ahead = clock - new Date(text);
  const isToday = text.slice(0, 10) === new Date(now() + ahead).toISOString().slice(0, 10);
  const shown = clock.toLocaleString(locale, { timeZone: "UTC", dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
  const isOwnZone = ahead === -60_000 * new Date(text).getTimezoneOffset();
  return isOwnZone ? shown : `${shown} UTC${offset.replace(/(?<=[+-])0|:00$/g, "").replace(/^\+0$/, "")}`;
}

/** Set an element's text, and hide it while there is none. */
export function tell(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

const drawn = new WeakMap();

/** Draw only when the data has changed, so that focus and opened sections last. */
export function draw(element, data, children) {
  const json = JSON.stringify(data);
  if (drawn.get(element) === json) return;
  drawn.set(element, json);
  element.replaceChildren(...children());
}
