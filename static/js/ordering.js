// A page's changes reach the server one at a time, in the order in which they were made.
import { checkConnection } from "./notices.js";

export const RETRY_PAUSE = 2000;

let last = Promise.resolve();
let unfinished = 0;

export const unfinishedTasks = () => unfinished;

export function inOrder(task) {
  unfinished += 1;
  const done = last.then(task).finally(() => (unfinished -= 1));
  last = done.catch(reportError);
  return done;
}

// It takes no turn of its own, which a refresh would take for a change and so never finish.
export async function allDone() {
  while (unfinished) await last;
}

// For a request that does no harm if it arrives twice. `send` gives the reply, if there is one.
export async function untilAnswered(send) {
  for (;;) {
    const reply = await send().catch(() => null);
    if (reply?.type === "opaqueredirect" || checkConnection(reply?.status ?? 0)) return reply;
    await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE));
  }
}
