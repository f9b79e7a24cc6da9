/** A page is not expected to wait for a longer timer before it renders. */
const MAX_TIMER_DELAY_MS = 3000;
/** A timer that is nested deeper than this is part of a loop. */
const MAX_TIMER_DEPTH = 5;

/** The work that a page has scheduled. The page can falsify it, which affects only its own result. */
export interface ScriptActivity {
  /** Timeouts and animation frames that are scheduled and are not part of a loop. */
  pendingTimerCount: number;
  firedTimerCount: number;
  /** It has an interval, a timer loop, a worker or a WebSocket, which may never end. */
  hasBackgroundWork: boolean;
  hasUncaughtError: boolean;
}

/**
 * Runs in every frame before the page's scripts. It removes the APIs that bypass request
 * interception, and responds to the event `mapmill:query` with a `ScriptActivity`.
 */
export const INSTRUMENTATION_SCRIPT = `(() => {
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
  window.open = () => null;
  if (window.ServiceWorkerContainer) {
    ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
  }

  const timers = new Set();
  const loops = new Set();
  let currentDepth = 0;
  let firedTimerCount = 0;
  let hasChannel = false;
  let hasUncaughtError = false;

  const trackTimers = (scheduleName, cancelName, prefix, isRepeating) => {
    const schedule = window[scheduleName];
    const cancel = window[cancelName];
    window[scheduleName] = (callback, ...args) => {
      if (typeof callback !== 'function' || args[0] > ${MAX_TIMER_DELAY_MS}) return schedule(callback, ...args);
      const depth = currentDepth + 1;
      const group = isRepeating || depth > ${MAX_TIMER_DEPTH} ? loops : timers;
      const id = schedule((...callbackArgs) => {
        if (!isRepeating) group.delete(prefix + id);
        if (group === timers) firedTimerCount += 1;
        currentDepth = isRepeating ? ${MAX_TIMER_DEPTH} : depth;
        try {
          callback.apply(window, callbackArgs);
        } finally {
          currentDepth = 0;
        }
      }, ...args);
      group.add(prefix + id);
      return id;
    };
    window[cancelName] = (id) => {
      timers.delete(prefix + id);
      loops.delete(prefix + id);
      cancel(id);
    };
  };
  trackTimers('setTimeout', 'clearTimeout', 'timer', false);
  trackTimers('setInterval', 'clearInterval', 'timer', true);
  trackTimers('requestAnimationFrame', 'cancelAnimationFrame', 'frame', false);
  trackTimers('requestIdleCallback', 'cancelIdleCallback', 'idle', false);

  for (const name of ['Worker', 'WebSocket']) {
    window[name] = new Proxy(window[name], {
      construct(...args) {
        hasChannel = true;
        return Reflect.construct(...args);
      },
    });
  }

  addEventListener('error', () => (hasUncaughtError = true));
  addEventListener('mapmill:query', () => {
    const hasBackgroundWork = hasChannel || loops.size > 0;
    const detail = { pendingTimerCount: timers.size, firedTimerCount, hasBackgroundWork, hasUncaughtError };
    dispatchEvent(new CustomEvent('mapmill:activity', { detail }));
  });
})()`;
