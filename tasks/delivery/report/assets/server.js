// Talking to `stillhere web`, which sets isServed. A page that is opened from disk asks nothing.

const isServed = globalThis.servedByStillhere === true;
const POLL_SECONDS = 10;
// Who is signed in, what they may do here, and today's date.
let visit = null;
let lastHeard = "";
let asked = 0;

class ServerFault extends Error {}

async function ask(address, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Stillhere-Token": visit?.token },
    body: JSON.stringify(body),
  };
  const answer = await fetch(address, { ...options, signal: AbortSignal.timeout(15000) }).catch(() => null);
  const text = await answer?.text().catch(() => null);
  if (text == null) throw new ServerFault("The server cannot be reached.");
  if (answer.ok) return text;
  throw new ServerFault(answer.headers.has("X-Stillhere-Fault") ? text : "The server cannot be reached.");
}

// Fetch what has been recorded, and tell the page if that has changed.
async function listen() {
  const notice = document.getElementById("offline");
  const turn = ++asked;
  try {
    const text = await ask("live");
    // An answer that was overtaken may lack what has just been saved.
    if (turn !== asked) return;
    notice.hidden = true;
    if (text === lastHeard) return;
    const { contacts, concerns, ...rest } = JSON.parse((lastHeard = text));
    visit = rest;
    live.contacts = Map.groupBy(contacts, ({ student_id }) => student_id);
    live.concerns = Map.groupBy(concerns, ({ student_id }) => student_id);
    dispatchEvent(new Event("recorded"));
  } catch (fault) {
    if (!(fault instanceof ServerFault)) throw fault;
    notice.replaceChildren(element("b", {}, "This page may lack today's calls and requests. "), fault.message);
    notice.hidden = false;
  }
}

async function connect() {
  document.getElementById("age").after(element("p", { id: "offline", class: "notice bad", role: "alert", hidden: "" }));
  await listen();
  setInterval(() => document.hidden || listen(), 1000 * POLL_SECONDS);
  document.addEventListener("visibilitychange", () => document.hidden || listen());
  if (!visit) return;
  const signOut = async (event) => {
    event.preventDefault();
    await ask("/sign-out", {}).catch(() => null);
    location.assign("/signed-out");
  };
  document.querySelector("nav").append(
    element("a", { href: "/pages" }, visit.is_trial ? `Viewing as ${visit.me}` : "Your pages"),
    element("a", { href: "/signed-out", onclick: signOut }, "Sign out"),
  );
}
