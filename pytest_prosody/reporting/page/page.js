const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
document.documentElement.classList.add("has-script");

function reveal(element) {
  for (let fold = element; (fold = fold.closest("details")); fold = fold.parentElement) {
    fold.open = true;
  }
}

// A player's slider runs in the times that the report states, and its audio starts at 0.
const players = new Map(all(".player").map((figure) => [figure.id, player(figure)]));

function player(figure) {
  const [audio, slider, clock] = ["audio", "input", ".clock"].map((each) => figure.querySelector(each));
  const start = Number(slider.min);
  const words = all(".words span", figure);
  const now = () => start + audio.currentTime;

  function show() {
    slider.value = now();
    clock.textContent = `${now().toFixed(1)} s`;
    const current = words.findLast((word) => word.dataset.at <= now());
    for (const word of words) word.classList.toggle("current", word === current);
  }
  function follow() {
    show();
    if (!audio.paused) requestAnimationFrame(follow);
  }
  function seek(seconds) {
    audio.currentTime = Math.min(Math.max(seconds, start), slider.max) - start;
    show();
  }
  // The promise is rejected if another player starts first.
  const play = () => audio.play().catch(() => {});
  function playFrom(seconds) {
    seek(seconds);
    play();
  }

  audio.onplay = () => {
    for (const other of all("audio")) if (other !== audio) other.pause();
    figure.classList.add("playing");
    follow();
  };
  audio.onpause = () => figure.classList.remove("playing");
  const toggle = () => (audio.paused ? play() : audio.pause());
  figure.querySelector(".toggle").onclick = toggle;
  slider.oninput = () => seek(Number(slider.value));
  slider.onclick = play;
  slider.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) seek(now() + step);
    else if (event.key === " ") toggle();
    else return;
    event.preventDefault();
  };
  for (const word of words) word.onclick = () => playFrom(Number(word.dataset.at));
  return { figure, slider, playFrom };
}

for (const button of all("[data-player]")) {
  button.onclick = () => {
    const { figure, slider, playFrom } = players.get(button.dataset.player);
    reveal(figure);
    if (button.closest("nav")) {
      location.hash = figure.closest(".card").id;
      slider.focus({ preventScroll: true });
    }
    slider.scrollIntoView({ block: "nearest" });
    playFrom(Number(button.dataset.at));
  };
}

function openTarget() {
  const target = byId(location.hash.slice(1));
  if (target) reveal(target);
}
addEventListener("hashchange", openTarget);
openTarget();

// Only what is amiss is searched, as every table names every measure.
const cards = all(".card").map((card) => ({
  parts: [card, ...all(`[data-for="${card.id}"]`, document.querySelector("nav") ?? card)],
  verdict: card.dataset.verdict,
  text: all(":scope > summary, :scope > p:not(.soft), :scope > ul, .finding, .problem, h2", card)
    .map((each) => each.textContent.toLowerCase())
    .join(" "),
}));

byId("words").oninput = byId("verdict").oninput = () => {
  const wanted = byId("words").value.toLowerCase().split(/\s+/);
  let count = 0;
  for (const { parts, verdict, text } of cards) {
    const shown = ["", verdict].includes(byId("verdict").value) && wanted.every((word) => text.includes(word));
    for (const part of parts) part.hidden = !shown;
    count += shown;
  }
  byId("matches").textContent = count < cards.length ? `${count} of ${cards.length}` : "";
};
