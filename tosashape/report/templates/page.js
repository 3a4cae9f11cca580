"use strict";

// Rows past a limit stay hidden, since laying out thousands of them is what makes a page slow.
for (const panel of document.querySelectorAll(".values")) {
  const [search, count, more] = ["input", "output", "button"].map(tag => panel.querySelector(tag));
  const rows = [...panel.querySelectorAll("tbody tr")];
  const texts = rows.map(row => row.textContent.toLowerCase());
  const step = Number(more.dataset.step);
  let limit = step;

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    let found = 0;
    rows.forEach((row, index) => {
      const hidden = !words.every(word => texts[index].includes(word)) || ++found > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
    });
    count.value = found === rows.length ? `${found}` : `${found} of ${rows.length}`;
    more.hidden = found <= limit;
  };
  search.addEventListener("input", () => { limit = step; filter(); });
  more.addEventListener("click", () => { limit *= 4; filter(); });
  filter();
}

function centre(element) {
  const pane = element.closest(".canvas, .rows");
  const [inner, outer] = [element, pane].map(each => each.getBoundingClientRect());
  pane.scrollBy(
    inner.x + inner.width / 2 - outer.x - outer.width / 2,
    inner.y + inner.height / 2 - outer.y - outer.height / 2,
  );
}

// A click on a box finds its row, and one on a row finds its box.
document.addEventListener("click", event => {
  const clicked = event.target.closest(".box, .rows tbody tr");
  if (!clicked) return;
  const key = clicked.dataset.key ?? clicked.id;
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const each of document.querySelectorAll(`#${key}, [data-key="${key}"]`)) {
    each.classList.add("chosen");
    each.removeAttribute("hidden");
    if (each !== clicked) centre(each);
  }
});

for (const canvas of document.querySelectorAll(".canvas")) {
  centre(canvas.querySelector(".broken") ?? canvas.querySelector(".box:not(.end)") ?? canvas);
}

for (const button of document.querySelectorAll(".zoom")) {
  const canvas = button.closest("figure").querySelector(".canvas");
  const picture = canvas.querySelector("svg");
  const factor = Number(button.dataset.factor);
  button.addEventListener("click", () => {
    const middle = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    picture.style.width = `${picture.getBoundingClientRect().width * factor}px`;
    canvas.scrollTo(middle[0] * factor - canvas.clientWidth / 2, middle[1] * factor - canvas.clientHeight / 2);
  });
}
