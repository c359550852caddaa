// The tag's form offers only the heads that fit its speaker.

const { speaker, head } = document.getElementById("part").elements;

function offerFittingHeads() {
  for (const group of head.querySelectorAll("optgroup")) {
    const fits = group.label === speaker.selectedOptions[0].text;
    // A disabled option is not sent, so disabling the chosen one would silently clear the head.
    for (const option of group.children) option.hidden = option.disabled = !fits && !option.selected;
    group.hidden = !group.querySelector("option:not([hidden])");
  }
}

offerFittingHeads();
speaker.addEventListener("input", offerFittingHeads);
head.addEventListener("input", offerFittingHeads);
