import type { Speaker } from '../dialog.js';

const USER = ['user', 'usr', 'customer', 'client', 'caller', 'guest', 'visitor', 'human'];
const SYSTEM = 'system sys agent assistant bot chatbot operator wizard model ai'.split(' ');

/** Maps a case-insensitive role name, such as `Customer`, to a speaker. */
export function parseSpeaker(name: string): Speaker | undefined {
  const normalizedName = name.trim().toLowerCase();
  return USER.includes(normalizedName)
    ? 'user'
    : SYSTEM.includes(normalizedName)
      ? 'system'
      : undefined;
}
