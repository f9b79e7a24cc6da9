import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';

/** File descriptors for Node itself, module loading and DNS lookups. */
const RESERVED_FILES = 32;
/** The rest is for output files and database connections. */
const SOCKET_SHARE = 3 / 4;
const MIN_SOCKETS = 4;

/** Node raises the soft limit to the hard limit at startup, which can be low only on Linux. */
function readOpenFileLimit(): number {
  try {
    const limits = readFileSync('/proc/self/limits', 'utf8');
    return Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}

/** Keeps sockets, idle ones included, within the limit on open files. */
class SocketBudget {
  /** Requests that have a socket, or are about to reserve one. */
  activeRequestCount = 0;
  #max: number | undefined;
  #openCount = 0;
  /** Oldest first. */
  readonly #idle = new Set<Socket>();
  readonly #waiters: (() => void)[] = [];

  get max(): number {
    return (this.#max ??= Math.max(
      MIN_SOCKETS,
      Math.floor((readOpenFileLimit() - RESERVED_FILES) * SOCKET_SHARE),
    ));
  }

  /**
   * Whether only urgent requests should start. Prefetches may be paused until an urgent request
   * ends, so they must never use every socket.
   */
  get isScarce(): boolean {
    return this.activeRequestCount >= this.max / 2;
  }

  /** Reserves one socket. Returns a promise only if the caller has to wait for it. */
  reserve(): Promise<void> | undefined {
    if (this.#openCount < this.max) {
      this.#openCount += 1;
      return undefined;
    }
    const [oldest] = this.#idle;
    if (oldest) this.#idle.delete(oldest.destroy());
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  release(): void {
    const next = this.#waiters.shift();
    if (next) next();
    else this.#openCount -= 1;
  }

  /** Registers `socket` for eviction. Returns false if it must be closed now for a waiter. */
  addIdle(socket: Socket): boolean {
    if (this.#waiters.length > 0) return false;
    this.#idle.add(socket);
    return true;
  }

  removeIdle(socket: Socket): void {
    this.#idle.delete(socket);
  }
}

/** The limit applies to the process, so all clients share one budget. */
export const socketBudget = new SocketBudget();

/** How many sockets this process may have open. Further requests wait for one. */
export const getMaxOpenSockets = (): number => socketBudget.max;
