// Time in the page. `rest(limit)` resolves when the page has done what an action set off.

const realTimeout = setTimeout.bind(window);
const realFrame = requestAnimationFrame.bind(window);
const realNow = performance.now.bind(performance);

function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

function finishAnimations() {
  for (const animation of document.getAnimations()) {
    if (animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
      animation.finish();
    }
  }
}

// The clock runs as usual. A step waits for the short timers and the frames that its action set going,
// and for those that they set going in turn, to a depth at which they are taken to go on for ever.
function runningClock() {
  const LONGEST_AWAITED = 1000;
  const DEEPEST_AWAITED = { timer: 3, frame: 60 };
  const MOST_LOOKS = 4;
  const awaited = new Set();
  let depth = 0;
  let wake = () => {};
  let [lastStep, looks] = [undefined, 0];

  // What a callback's promise wakes, such as a loop that awaits a sleep, is still that callback's doing.
  async function leaveCallback() {
    for (let tick = 0; tick < 10; tick++) await null;
    depth = 0;
  }

  function watch(kind, startName, cancelNames) {
    const start = window[startName];
    window[startName] = function (callback, ...rest) {
      if (typeof callback !== "function") return start.call(window, callback, ...rest);
      const ownDepth = depth + 1;
      const id = start.call(window, function (...values) {
        depth = ownDepth;
        try {
          return callback.apply(this, values);
        } finally {
          leaveCallback();
          awaited.delete(kind + id);
          wake();
        }
      }, ...rest);
      if (ownDepth <= DEEPEST_AWAITED[kind] && !(rest[0] > LONGEST_AWAITED)) awaited.add(kind + id);
      return id;
    };
    for (const name of cancelNames) {
      const cancel = window[name];
      window[name] = (id) => {
        awaited.delete(kind + id);
        wake();
        cancel.call(window, id);
      };
    }
  }
  watch("timer", "setTimeout", ["clearTimeout", "clearInterval"]);
  watch("frame", "requestAnimationFrame", ["cancelAnimationFrame"]);

  return {
    wait: () => new Promise((resolve) => realTimeout(resolve, 1000)),
    begin: () => awaited.clear(),
    async rest(limit, step) {
      // Timers and requests that keep setting each other off are a poll.
      [lastStep, looks] = [step, step === lastStep ? looks + 1 : 1];
      const end = realNow() + (looks > MOST_LOOKS ? 0 : limit);
      do {
        if (awaited.size) {
          await new Promise((resolve) => {
            wake = resolve;
            realTimeout(resolve, end - realNow());
          });
        }
        finishAnimations();
        await nextTask();
      } while (awaited.size && realNow() < end);
      awaited.clear();
    },
  };
}

// The clock moves only by `stepSeconds` an action, so a page does the same however slowly it is played.
function steppedClock() {
  const EPOCH = Date.UTC(2026, 0, 1, 12);
  const FRAME = 16;
  const timers = new Map();
  let now = 0;
  let lastId = 0;

  function schedule(callback, delay, values, repeats) {
    // No timer is due at once, so one that sets itself again cannot hold the clock still.
    const wait = Math.max(1, Number(delay) || 0);
    timers.set(++lastId, { callback, values, due: now + wait, every: repeats ? Math.max(4, wait) : 0 });
    return lastId;
  }
  window.setTimeout = (callback, delay, ...values) => schedule(callback, delay, values, false);
  window.setInterval = (callback, delay, ...values) => schedule(callback, delay, values, true);
  window.requestAnimationFrame = (callback) => schedule(() => callback(now), FRAME - (now % FRAME), [], false);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = (id) => void timers.delete(id);
  performance.now = () => now;
  Date.now = () => EPOCH + now;
  window.Date = new Proxy(Date, {
    construct: (real, values, target) => Reflect.construct(real, values.length ? values : [EPOCH + now], target),
    apply: (real) => new real(EPOCH + now).toString(),
  });

  function advance(end) {
    for (;;) {
      let id, next;
      for (const [each, timer] of timers) {
        if (timer.due <= end && (!next || timer.due < next.due)) [id, next] = [each, timer];
      }
      if (!next) break;
      now = next.due;
      if (next.every) next.due += next.every;
      else timers.delete(id);
      try {
        if (typeof next.callback === "function") next.callback.apply(window, next.values);
        else (0, eval)(next.callback);
      } catch (error) {
        reportError(error);
      }
    }
    now = end;
  }

  let lastStep;
  return {
    wait() {},
    begin() {},
    async rest(limit, step) {
      await nextTask();
      // A step may look several times, while images load.
      if (step !== lastStep && document.readyState === "complete") {
        lastStep = step;
        advance(now + 1000 * settings.stepSeconds);
      }
      finishAnimations();
    },
  };
}

const clock = settings.stepSeconds === null ? runningClock() : steppedClock();
api.wait = clock.wait;
