// Plays one sentence's clip at a time. An element with data-plays="address" needs no script.

import { notify } from "./notices.js";

let context, source;
let turn = 0;

export const isPlaying = () => Boolean(source);

export function stop() {
  turn += 1;
  source?.stop();
  source = null;
}

// Decoded whole, since Safari's audio element plays nothing that is not served in ranges.
export async function play(address) {
  stop();
  const mine = turn;
  context ??= new AudioContext();
  context.resume();
  try {
    const buffer = await context.decodeAudioData(await (await fetch(address)).arrayBuffer());
    if (mine !== turn) return;
    source = new AudioBufferSourceNode(context, { buffer });
    source.onended = () => mine === turn && (source = null);
    source.connect(context.destination);
    source.start();
  } catch {
    if (mine === turn) notify("This sentence cannot be played just now.");
  }
}

document.addEventListener("click", ({ target }) => {
  const address = target.closest("[data-plays]")?.dataset.plays;
  if (address) play(address);
});
