// The recording: playing, seeking, speed and skipping silence.

import { bind } from "./keys.js";
import { Waveform } from "./waveform.js";

const SHORTEST_SKIP = 1.5;
const LEAD_IN = 0.3;

export function clock(time) {
  const text = new Date(time * 1000).toISOString().slice(11, 19);
  return text.replace(/^00:0?|^0/, "");
}

// Where no channel rises above its own hiss and no line is spoken, however quietly. Music counts.
function silencesIn({ perSecond, channels }, lines) {
  const floors = channels.map((peaks) => 2 * peaks.toSorted((a, b) => a - b)[Math.floor(peaks.length / 10)] + 3);
  const heard = channels[0].map((_, at) => channels.some((peaks, n) => peaks[at] > floors[n]));
  const mark = (isHeard) => ({ start, end }) =>
    heard.fill(isHeard, Math.floor(start * perSecond), Math.ceil(end * perSecond));
  const isMusic = ({ text }) => text.textContent === "[music]";
  lines.filter(isMusic).forEach(mark(false));
  lines.filter((line) => !isMusic(line)).forEach(mark(true));
  const silences = [];
  for (let from = heard.indexOf(false); from >= 0; ) {
    const found = heard.indexOf(true, from);
    const to = found < 0 ? heard.length : found;
    if (to - from >= SHORTEST_SKIP * perSecond) silences.push({ start: from / perSecond, end: to / perSecond });
    from = heard.indexOf(false, to);
  }
  return silences;
}

export class Player {
  constructor(root, lines, onTime) {
    this.root = root;
    this.silences = [];
    this.audio = root.querySelector("audio");
    this.duration = Number(root.dataset.duration);
    this.canvas = root.querySelector("canvas");
    this.waveform = new Waveform(this.canvas, this.duration);
    this.onTime = onTime;
    this.positionKey = `position:${root.dataset.call}`;
    this.load(lines, Number(sessionStorage.getItem(this.positionKey)));
    this.wireTransport();
    this.wireSeeking();
    this.wireSettings();
    this.show();
  }

  // The address changes with the transcript, and there is none while masked words are being muted.
  async load(lines, time = this.audio.currentTime) {
    const { audio, peaks } = this.root.dataset;
    if (!audio) return this.audio.pause();
    if (audio === this.audio.getAttribute("src")) return;
    const wasPlaying = !this.audio.paused;
    Object.assign(this.audio, { src: audio, currentTime: time });
    if (wasPlaying) this.play();
    const reply = await fetch(peaks);
    if (!reply.ok) return;
    const sound = await reply.json();
    this.silences = silencesIn(sound, lines);
    this.waveform.show(sound, lines, this.silences);
  }

  seek(time) {
    this.audio.currentTime = Math.max(0, Math.min(time, this.duration));
    this.show();
  }

  playFrom(time) {
    this.seek(time - LEAD_IN);
    // A silence that someone asked to hear is not skipped.
    this.wanted = this.silences.find(({ start, end }) => start - 1 <= time && time < end - 1);
    this.play();
  }

  play() {
    if (this.root.hidden) return;
    // Rejected when a pause overtakes it, which is no fault.
    this.audio.play().catch(() => {});
  }

  show() {
    const time = this.audio.currentTime;
    this.waveform.draw(time);
    this.canvas.ariaValueNow = Math.round(time);
    this.canvas.ariaValueText = document.getElementById("time").textContent = clock(time);
    this.onTime(time);
  }

  skipSilence() {
    const time = this.audio.currentTime;
    const silence = this.silences.find((s) => s.start + LEAD_IN < time && time < s.end - 2 * LEAD_IN);
    if (silence && silence !== this.wanted) this.seek(silence.end - LEAD_IN);
  }

  wireTransport() {
    const { audio } = this;
    const button = document.getElementById("play");
    const frame = () => {
      this.show();
      if (!audio.paused) requestAnimationFrame(frame);
    };
    button.addEventListener("click", () => (audio.paused ? this.play() : audio.pause()));
    audio.addEventListener("play", () => {
      button.textContent = "Pause";
      frame();
    });
    audio.addEventListener("pause", () => (button.textContent = "Play"));
    addEventListener("pagehide", () => sessionStorage.setItem(this.positionKey, audio.currentTime));
  }

  wireSeeking() {
    const { canvas, audio } = this;
    const follow = (event) => this.seek((event.offsetX / canvas.clientWidth) * this.duration);
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      follow(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) follow(event);
    });
    bind("ArrowLeft", () => this.seek(audio.currentTime - 5));
    bind("ArrowRight", () => this.seek(audio.currentTime + 5));
  }

  // Speed and skipping are the reviewer's habits, so they carry over from call to call.
  wireSettings() {
    const speed = document.getElementById("speed");
    const skips = document.getElementById("skip-silence");
    const setSpeed = (index) => {
      speed.selectedIndex = Math.max(0, Math.min(index, speed.length - 1));
      this.audio.playbackRate = this.audio.defaultPlaybackRate = localStorage.speed = speed.value;
      speed.blur();
    };
    speed.value = localStorage.speed ?? "1";
    setSpeed(speed.selectedIndex);
    speed.addEventListener("change", () => setSpeed(speed.selectedIndex));
    bind("[", () => setSpeed(speed.selectedIndex - 1));
    bind("]", () => setSpeed(speed.selectedIndex + 1));

    skips.checked = localStorage.skipsSilence === "true";
    skips.addEventListener("change", () => (localStorage.skipsSilence = skips.checked));
    this.audio.addEventListener("timeupdate", () => {
      if (skips.checked && !this.audio.paused) this.skipSilence();
    });
  }
}
