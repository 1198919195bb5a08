export { type Doubt, LeastConfident } from './least-confident.js';
export type { Answer } from './live/answer.js';
export type { Conversation, OpenOptions } from './live/conversation.js';
export { ConversationExpiredError } from './live/conversation-limits.js';
export { type LiveOptions, type LiveTracker, loadTracker } from './live/live-tracker.js';
export type { SavedConversation } from './live/transcript.js';
export { loadModel, type Model } from './model.js';
export { predictDialogs } from './predict-dialogs.js';
export { writePredictions } from './write-predictions.js';
