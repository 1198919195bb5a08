/** A trie of decoder sequences. A node attends only to its ancestors. */
export class PrefixTree {
  /**
   * Indexed by node in insertion order, so a parent precedes its children. The first node's parent
   * is -1.
   */
  readonly tokens: number[] = [];
  readonly parents: number[] = [];
  /** A node's position in each sequence that passes through it. */
  readonly depths: number[] = [];
  private readonly children = new Map<string, number>();

  get size(): number {
    return this.tokens.length;
  }

  /** Appends an unshared node for `token`, and returns its index. */
  append(parent: number, token: number): number {
    this.parents.push(parent);
    this.depths.push((this.depths[parent] ?? -1) + 1);
    return this.tokens.push(token) - 1;
  }

  /** Returns the node index of each token, adding missing nodes. */
  insert(tokens: readonly number[]): number[] {
    let node = -1;
    return tokens.map((token) => {
      const key = `${node} ${token}`;
      if (!this.children.has(key)) this.children.set(key, this.append(node, token));
      return (node = this.children.get(key)!);
    });
  }

  /**
   * Numbers the nodes so that `j` is `i` or its ancestor iff `enter[j] <= enter[i] < leave[j]`,
   * which encodes the complete attention mask in two numbers a node.
   */
  computeIntervals(): { enter: number[]; leave: number[] } {
    const sizes = this.tokens.map(() => 1);
    for (let node = this.size - 1; node >= 0; node--) {
      if (this.parents[node]! >= 0) sizes[this.parents[node]!]! += sizes[node]!;
    }
    const nextFree = new Map([[-1, 0]]);
    const enter = this.parents.map((parent, node) => {
      const position = nextFree.get(parent)!;
      nextFree.set(parent, position + sizes[node]!).set(node, position + 1);
      return position;
    });
    return { enter, leave: enter.map((position, node) => position + sizes[node]!) };
  }
}
