// An element with data-key is pressed, or entered, by that key.
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select, .scroll");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

// On a phone the facets would push the documents off the screen.
if (matchMedia("(max-width: 50rem)").matches) document.querySelector(".facets")?.removeAttribute("open");

// The slider sets the threshold. The page that it loads takes the focus back, so the arrow keys go on working.
const slider = document.querySelector("input[type=range]");
if (slider) {
  slider.addEventListener("input", () => (slider.form.elements.at.value = Number(Number(slider.value).toPrecision(4))));
  slider.addEventListener("change", () => {
    slider.form.action = "threshold#slider";
    slider.form.requestSubmit();
  });
  if (location.hash === "#slider") slider.focus();
}

// A concordance that is wider than the screen opens at its matches.
for (const box of document.querySelectorAll(".scroll")) {
  const match = box.querySelector("mark")?.getBoundingClientRect();
  if (!match) continue;
  box.scrollLeft = match.left + match.width / 2 - box.getBoundingClientRect().left - box.clientWidth / 2;
}
