// Starts one seeded MiniWoB episode as soon as its page has loaded. `seed` and `dataMode` are given.

// Some pages draw before the package's own generator can be seeded.
let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

// Loading the page again would begin the episode again.
navigation.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument) event.preventDefault();
});

addEventListener("pageshow", () => {
  if (window !== top || !window.core) return;
  Object.defineProperty(core, "EPISODE_MAX_TIME", { get: () => 1e12, set() {} });
  core.countdownTimer = () => {};
  core.setDataMode(dataMode);
  Math.seedrandom(seed);
  core.startEpisodeReal();
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
  document.getElementById("query").setAttribute("data-gym-agents-hide", "");
  // In training mode a few pages give the parsed fields beside the words.
  const utterance = core.getUtterance();
  const goal = utterance.utterance ?? utterance;
  gymAgents.report = () => ({ goal, done: WOB_DONE_GLOBAL, reward: WOB_RAW_REWARD_GLOBAL });
});
