/** Returns the next bytes, or undefined at the end. */
export type NextBytes = () => Promise<Buffer | undefined>;

/** A byte stream with lookahead. */
export class ByteReader {
  readonly #next: NextBytes;
  #buffered: Buffer | undefined;

  constructor(next: NextBytes) {
    this.#next = next;
  }

  async read(): Promise<Buffer | undefined> {
    const buffered = this.#buffered;
    this.#buffered = undefined;
    return buffered ?? this.#next();
  }

  /** Prepends `bytes` to the unread input. */
  unread(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.#buffered = this.#buffered ? Buffer.concat([bytes, this.#buffered]) : bytes;
  }

  /** The next `length` bytes, or fewer at the end, without reading them. */
  async peek(length: number): Promise<Buffer> {
    while ((this.#buffered?.length ?? 0) < length) {
      const chunk = await this.#next();
      if (!chunk) break;
      this.#buffered = this.#buffered ? Buffer.concat([this.#buffered, chunk]) : chunk;
    }
    return this.#buffered?.subarray(0, length) ?? Buffer.alloc(0);
  }

  /** Reads the next `length` bytes, or fewer at the end. */
  async take(length: number): Promise<Buffer> {
    const taken = await this.peek(length);
    const rest = this.#buffered?.subarray(length);
    this.#buffered = rest?.length ? rest : undefined;
    return taken;
  }
}
