// Two lanes of loudness, the agent's above the customer's, with long silences marked.

const BAR = 3;
const LONG_SILENCE = 5;

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export class Waveform {
  constructor(canvas, duration) {
    Object.assign(this, { canvas, duration, silences: [], lanes: [], bars: [], time: 0 });
    new ResizeObserver(() => this.layOut()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  show({ perSecond, channels }, lines, silences) {
    this.silences = silences;
    const stretch = ({ start, end }) => [Math.floor(start * perSecond), Math.ceil(end * perSecond)];
    const spokenBy = (speaker) => lines.filter((line) => line.speaker === speaker).map(stretch);
    if (channels.length === 2) {
      // The transcript says which channel is whose, so the lanes follow a swap of speakers.
      const loudness = (peaks, speaker) => sum(spokenBy(speaker).map((at) => sum(peaks.slice(...at))));
      const [left, right] = channels.map((c) => loudness(c, "agent") - loudness(c, "customer"));
      this.lanes = left >= right ? channels : channels.toReversed();
    } else {
      const without = (speaker) =>
        spokenBy(speaker).reduce((peaks, at) => peaks.fill(0, ...at), [...channels[0]]);
      this.lanes = [without("customer"), without("agent")];
    }
    this.layOut();
  }

  layOut() {
    const { canvas } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const count = Math.floor(canvas.clientWidth / BAR);
    this.bars = this.lanes.map((peaks) => {
      const size = peaks.length / count;
      // The mean, since in an hour's call nearly every bar holds one loud moment.
      const bars = Array.from({ length: count }, (_, bar) => {
        const within = peaks.slice(Math.floor(bar * size), Math.ceil((bar + 1) * size));
        return sum(within) / within.length;
      });
      // The floor keeps a silent channel's hiss from being drawn as speech.
      const loudest = Math.max(24, ...bars);
      return bars.map((bar) => (bar / loudest) ** 0.7);
    });
    this.draw();
  }

  draw(time = this.time) {
    this.time = time;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const style = getComputedStyle(this.canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const x = (seconds) => (seconds / this.duration) * width;
    const pen = this.canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);

    Object.assign(pen, { font: `11px ${style.fontFamily}`, textAlign: "center" });
    for (const { start, end } of this.silences.filter((s) => s.end - s.start >= LONG_SILENCE)) {
      pen.fillStyle = colour("unsure-tint");
      pen.fillRect(x(start), 0, x(end - start), height);
      pen.fillStyle = colour("unsure");
      const label = `${Math.round(end - start)} s`;
      if (x(end - start) > 30) pen.fillText(label, x((start + end) / 2), height / 2 + 4);
    }
    this.bars.forEach((bars, lane) => {
      pen.fillStyle = colour(lane ? "customer" : "agent");
      const step = width / bars.length;
      bars.forEach((bar, index) => {
        const tall = Math.max(1, bar * (height / 2 - 4));
        pen.globalAlpha = index * step <= x(time) ? 1 : 0.55;
        pen.fillRect(index * step, height * (lane ? 0.75 : 0.25) - tall / 2, BAR - 1, tall);
      });
    });
    Object.assign(pen, { globalAlpha: 1, fillStyle: colour("text") });
    pen.fillRect(Math.min(x(time), width - 1.5), 0, 1.5, height);
  }
}
