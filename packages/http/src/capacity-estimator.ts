import { MAX_CONNECTIONS_PER_HOST } from './connection-limit.ts';
import type { Latency } from './request-timer.ts';

const MIN_SAMPLES = 8;
const MAX_SAMPLES = 64;
/** A window ends early when the standard error of its mean latency is below this share. */
const MAX_RELATIVE_ERROR = 0.1;
/** Until the first probe, requests at up to this concurrency provide the baseline. */
const BASELINE_CONCURRENCY = 4;
/** Multiples of the baseline: the target latency, and the latency that starts a probe. */
const [TARGET_RATIO, PROBE_RATIO] = [1.3, 1.6];
/** Starts a probe even if some responses stay fast, as cache hits do on an overloaded site. */
const MEAN_PROBE_RATIO = 4;
/** Queueing delays below this are ignored. */
const TOLERANCE_MS = 50;
/** A probe runs at this share of the estimated capacity. */
const PROBE_LOAD = 0.75;
/** A probe that reaches this share of the previous throughput still saturates the host. */
const SATURATED_THROUGHPUT = 0.85;
const VARIANCE_SAMPLES = 16;
/** A request is not sampled if this many later ones have started before it responds. */
const MAX_PENDING = 512;
const WINDOWS_BETWEEN_PROBES = 20;

interface Sample extends Latency {
  /** The number of active requests when this one started, including itself. */
  concurrency: number;
}

interface Window {
  samples: Sample[];
  /** The mean of `concurrency`. */
  concurrency: number;
  /** The mean of `maxMs`, and its standard error. */
  meanMs: number;
  errorMs: number;
}

const getTargetMs = (baselineMs: number) =>
  Math.max(baselineMs * TARGET_RATIO, baselineMs + TOLERANCE_MS / 2);
const getMean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * Estimates how many requests a host serves without queueing them. By Little's law that is its
 * maximum throughput times its unloaded latency, the baseline. Rising latency may mean a queue or
 * more expensive pages, so it only starts a probe, which measures the baseline again at a lower
 * concurrency. Loaded latency uses `minMs` and the baseline `maxMs`, so that event loop lag never
 * lowers the estimate.
 */
export class CapacityEstimator {
  #limit: number = MAX_CONNECTIONS_PER_HOST;
  #baselineMs: number | undefined;
  /** The samples of the baseline until the first probe. */
  #initialLatenciesMs: number[] | undefined = [];
  /** Sampled in start order, because completion order groups cheap and expensive pages. */
  #pending: { concurrency: number; latency?: Latency | undefined; isDone: boolean }[] = [];
  #samples: Sample[] = [];
  #variance = 0;
  #windowCount = 0;
  /** Set during a probe. `throughput` is in requests per millisecond, measured before it. */
  #probe: { throughput: number; previousLimit: number; unsampledCount: number } | undefined;

  get value(): number {
    return Math.round(this.#limit);
  }

  /** Returns a function that records the request's latency, if any. Only its first call counts. */
  startRequest(concurrency: number): (latency?: Latency) => void {
    const request = { concurrency, isDone: false };
    this.#pending.push(request);
    return (latency) => {
      if (request.isDone) return;
      Object.assign(request, { latency, isDone: true });
      while (this.#pending[0]?.isDone || this.#pending.length > MAX_PENDING) {
        const next = this.#pending.shift();
        if (next?.latency) this.#addSample({ ...next.latency, concurrency: next.concurrency });
        else if (this.#probe && ++this.#probe.unsampledCount > MAX_SAMPLES) {
          this.#endProbe(this.#probe.previousLimit);
        }
      }
    };
  }

  #addSample(sample: Sample): void {
    if (this.#initialLatenciesMs && sample.concurrency <= BASELINE_CONCURRENCY) {
      this.#initialLatenciesMs = [...this.#initialLatenciesMs.slice(-3), sample.maxMs];
      this.#baselineMs = getMean(this.#initialLatenciesMs);
    }
    const samples = this.#samples;
    // Successive differences exclude a trend from the variance. The average outlasts a window, so
    // that a run of similar pages does not end one early.
    const differenceMs = sample.maxMs - (samples.at(-1) ?? sample).maxMs;
    this.#variance += (differenceMs ** 2 / 2 - this.#variance) / VARIANCE_SAMPLES;
    if (samples.push(sample) % MIN_SAMPLES !== 0) return;
    const meanMs = getMean(samples.map(({ maxMs }) => maxMs));
    const errorMs = Math.sqrt(this.#variance / samples.length);
    if (errorMs > meanMs * MAX_RELATIVE_ERROR && samples.length < MAX_SAMPLES) return;

    this.#samples = [];
    this.#baselineMs ??= meanMs;
    const concurrency = getMean(samples.map((other) => other.concurrency));
    const window = { samples, concurrency, meanMs, errorMs };
    if (this.#probe) this.#evaluateProbe(window, this.#baselineMs, this.#probe.throughput);
    else this.#evaluateWindow(window, this.#baselineMs);
  }

  #evaluateWindow({ samples, concurrency, errorMs }: Window, baselineMs: number): void {
    const latenciesMs = samples.map(({ minMs }) => minMs).toSorted((a, b) => a - b);
    const meanMs = Math.max(1, getMean(latenciesMs));
    const isLimiting = this.#limit < MAX_CONNECTIONS_PER_HOST;
    // A queue delays every request, whereas expensive pages leave the lower quartile unchanged.
    const quartileMs = latenciesMs[samples.length >> 2] ?? 0;
    const signalMs = isLimiting ? meanMs : Math.max(quartileMs, meanMs / MEAN_PROBE_RATIO);
    const thresholdMs = Math.max(baselineMs * PROBE_RATIO, baselineMs + TOLERANCE_MS);
    const isProbeDue = isLimiting && ++this.#windowCount >= WINDOWS_BETWEEN_PROBES;
    const throughput = concurrency / meanMs;

    if (signalMs - 3 * errorMs > thresholdMs || isProbeDue) {
      this.#probe = { throughput, previousLimit: this.#limit, unsampledCount: 0 };
      this.#initialLatenciesMs = undefined;
      this.#lowerLimit(throughput * Math.min(baselineMs + errorMs, meanMs), concurrency);
    } else if (isLimiting) {
      const limit = Math.min(throughput * getTargetMs(baselineMs), MAX_CONNECTIONS_PER_HOST);
      this.#limit = Math.max(this.#limit, limit);
    }
  }

  #evaluateProbe(window: Window, baselineMs: number, throughput: number): void {
    const { concurrency, meanMs, errorMs } = window;
    const isSaturated = concurrency / (meanMs + 2 * errorMs) > throughput * SATURATED_THROUGHPUT;
    if (isSaturated && this.value > 1) {
      const capacity = throughput * Math.min(baselineMs, meanMs);
      return this.#lowerLimit(Math.min(capacity, concurrency), concurrency);
    }
    // An underestimate would leave the host's capacity unused.
    this.#baselineMs = meanMs + errorMs;
    this.#endProbe(throughput * getTargetMs(this.#baselineMs));
  }

  /** Keeps a quarter of `concurrency`, which bounds the cost of a probe that finds no queue. */
  #lowerLimit(capacity: number, concurrency: number): void {
    const limit = Math.max(capacity * PROBE_LOAD, concurrency / 4);
    this.#limit = Math.max(1, Math.min(limit, this.value - 1));
    this.#pending = [];
  }

  #endProbe(limit: number): void {
    this.#limit = Math.min(MAX_CONNECTIONS_PER_HOST, Math.max(1, limit));
    this.#probe = undefined;
    this.#pending = [];
    this.#samples = [];
    this.#windowCount = 0;
  }
}
