// A rule as nested rows of lists. The rows go to the server as JSON; see ml/rubric/rows.py.

const words = JSON.parse(document.getElementById("vocabulary").textContent);
const builders = [];
const PAUSE = 250;

const KINDS = [
  ["found", "Tag"],
  ["phrase", "New phrase"],
  ["order", "Order of two tags"],
  ["count", "Times heard"],
  ...(words.modules.length ? [["module", "Script"]] : []),
  ["metric", "Call metric"],
  ["field", "Call record"],
];
const GROUPS = [
  ["and", "All of these"],
  ["or", "Any of these"],
  ["not or", "None of these"],
  ["not and", "Not all of these"],
];
const QUALITIES = [["", "put in any way"], ["good", "well put"], ["bad", "poorly put"]];
const SPEAKERS = [["agent", "the agent says"], ["customer", "the customer says"], ["either", "either says"]];
const isGroup = (row) => row.kind === "and" || row.kind === "or";

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function datalist(id, values) {
  return element("datalist", { id }, values.map((value) => new Option(value)));
}

async function post(url, fields) {
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) });
  if (!response.ok || response.redirected) throw new Error(response.statusText);
  return response;
}

export function buildRule(fieldset) {
  builders.push(new Builder(fieldset));
}

class Builder {
  constructor(fieldset) {
    this.input = fieldset.querySelector("input[type=hidden]");
    this.view = fieldset.querySelector(".builder");
    this.root = JSON.parse(this.input.value);
    this.draw();
  }

  draw() {
    const controls = () => [...this.view.querySelectorAll("select, input, button")];
    const focused = controls().indexOf(document.activeElement);
    this.lists = 0;
    this.view.replaceChildren(this.group(this.root));
    if (focused >= 0) (controls()[focused] ?? controls().at(-1)).focus();
  }

  store() {
    this.input.value = JSON.stringify(this.root);
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  change(edit) {
    edit();
    this.store();
    this.draw();
  }

  list(label, options, value, choose) {
    const choices = options.map(([key, title]) => new Option(title, key, false, key === value));
    const select = element("select", { ariaLabel: label }, choices);
    select.addEventListener("change", () => this.change(() => choose(select.value)));
    return select;
  }

  pick(label, options, row, name) {
    const all = row[name] ? options : [["", "Choose…"], ...options];
    return this.list(label, all, row[name] ?? "", (key) => {
      row[name] = key;
      if (!words.judged.includes(row.key)) delete row.quality;
      if (!words.judged.includes(row.other)) delete row.other_quality;
    });
  }

  text(label, row, name, properties = {}) {
    const value = row[name] ?? "";
    const input = element("input", { type: "text", ariaLabel: label, value, ...properties });
    input.addEventListener("input", () => {
      row[name] = input.value;
      this.store();
    });
    return input;
  }

  button(title, className, edit, ariaLabel = title) {
    const button = element("button", { type: "button", className, ariaLabel }, title);
    button.addEventListener("click", () => this.change(edit));
    return button;
  }

  remover(row, parent) {
    return this.button("✕", "quiet", () => parent.rows.splice(parent.rows.indexOf(row), 1), "Remove");
  }

  group(group, parent) {
    group.rows ??= [];
    const mode = this.list("How to combine", GROUPS, (group.negated ? "not " : "") + group.kind, (key) => {
      Object.assign(group, { kind: key.replace("not ", ""), negated: key.startsWith("not") });
    });
    const fresh = () => ({ kind: words.tags.length ? "found" : "phrase" });
    const inner = () => ({ kind: group.kind === "and" ? "or" : "and", rows: [fresh()] });
    const hasHead = parent || group.rows.length > 1 || (group.negated && group.rows.length);
    return element(
      "div",
      { className: "rule-group" },
      hasHead && element("div", { className: "rule-row" }, mode, parent && this.remover(group, parent)),
      group.rows.map((row) => (isGroup(row) ? this.group(row, group) : this.condition(row, group))),
      element(
        "div",
        { className: "rule-row" },
        this.button("Add a condition", "link", () => group.rows.push(fresh())),
        group.rows.length > 0 && this.button("Add a group", "link", () => group.rows.push(inner())),
      ),
    );
  }

  condition(row, parent) {
    if (row.kind === "found" && words.modules.some(([key]) => key === row.key)) row.kind = "module";
    const kind = this.list("Kind of condition", KINDS, row.kind, (key) => {
      parent.rows[parent.rows.indexOf(row)] = { kind: key, operator: key === "field" ? "=" : "<=" };
    });
    const found = row.kind === "phrase" && element("div", { className: "found", ariaLive: "polite" });
    const controls = this[row.kind](row, found);
    return element("div", { className: "rule-row" }, kind, controls, this.remover(row, parent), found);
  }

  negation(row, yes, no) {
    const value = row.negated ? "no" : "yes";
    return this.list("Whether", [["yes", yes], ["no", no]], value, (key) => (row.negated = key === "no"));
  }

  tag(row, name = "key", quality = "quality") {
    const how = this.list("How well", QUALITIES, row[quality] ?? "", (key) => (row[quality] = key));
    return [this.pick("Tag", words.tags, row, name), words.judged.includes(row[name]) && how];
  }

  comparison(row) {
    const operator = this.list("Comparison", words.operators, row.operator ?? "=", (key) => (row.operator = key));
    return [row.negated ? this.negation(row, "is", "is not") : "is", operator];
  }

  number(row) {
    return this.text("Number", row, "value", { inputMode: "decimal" });
  }

  // One method for each kind of row.

  found(row) {
    return [...this.tag(row), this.negation(row, "is heard", "is not heard")];
  }

  module(row) {
    return [this.pick("Script", words.modules, row, "key"), this.negation(row, "is followed", "is not followed")];
  }

  order(row) {
    const relations = [["before", "first heard before"], ["after", "last heard after"]];
    const relation = this.list("Order", relations, row.relation ?? "before", (key) => (row.relation = key));
    return [...this.tag(row), this.negation(row, "is", "is not"), relation, ...this.tag(row, "other", "other_quality")];
  }

  count(row) {
    return [this.pick("Tag", words.tags, row, "key"), ...this.comparison(row), this.number(row), "times"];
  }

  metric(row) {
    const unit = words.units[row.key];
    return [this.pick("Metric", words.metrics, row, "key"), ...this.comparison(row), this.number(row), unit];
  }

  field(row) {
    const id = `${this.input.id}-${this.lists++}`;
    const valuesOf = () => (Object.hasOwn(words.fields, row.key) ? words.fields[row.key] : []);
    const name = this.text("Field", row, "key", { placeholder: "field" });
    const value = this.text("Value", row, "value", { placeholder: "value" });
    const values = datalist(`${id}-values`, valuesOf());
    name.setAttribute("list", `${id}-names`);
    value.setAttribute("list", values.id);
    name.addEventListener("input", () => values.replaceChildren(...valuesOf().map((v) => new Option(v))));
    return [name, ...this.comparison(row), value, datalist(`${id}-names`, Object.keys(words.fields)), values];
  }

  phrase(row, found) {
    const speaker = this.list("Speaker", SPEAKERS, row.speaker ?? "agent", (key) => (row.speaker = key));
    const input = this.text("Phrase", row, "text", { className: "phrase", placeholder: "this call may be recorded" });
    const use = element("button", { type: "button" }, "Use it");
    const fields = () => ({ phrases: input.value, speaker: speaker.value, kind: "wanted" });
    const fail = () => (found.textContent = "The server did not answer. Try again, or reload the page.");
    let timer;

    const preview = async () => {
      const asked = input.value;
      const html = await (await post(words.matchesUrl, fields())).text();
      if (asked === input.value) found.innerHTML = html;
    };
    const makeTag = async () => {
      const asked = { ...fields(), title: `Says “${input.value.trim().slice(0, 150)}”` };
      const { key, title, error } = await (await post(words.phraseUrl, asked)).json();
      if (error) return (found.textContent = error);
      if (!words.tags.some(([known]) => known === key)) words.tags.push([key, title]);
      this.change(() => Object.assign(row, { kind: "found", key }));
      builders.forEach((builder) => builder.draw());
    };

    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => preview().catch(fail), PAUSE);
    });
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      use.click();
    });
    use.addEventListener("click", () => {
      if (!input.value.trim()) return input.focus();
      use.disabled = true;
      makeTag().catch(fail).finally(() => (use.disabled = false));
    });
    if (input.value) preview().catch(fail);
    return [speaker, input, use];
  }
}
