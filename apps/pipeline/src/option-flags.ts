/**
 * Rewrites the options that a library's message names as command-line flags: "option `maxItems`"
 * becomes "--max-items", and "option `asSplit: 'train'`" becomes "--as-split train".
 */
export function replaceOptionsWithFlags(message: string): string {
  return message.replace(
    /\b[Oo]ption `(\w+)(?:: '([\w-]+)')?`/g,
    (_, name: string, value?: string) => {
      const flag = `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
      return value ? `${flag} ${value}` : flag;
    },
  );
}
