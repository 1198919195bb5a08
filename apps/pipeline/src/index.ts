export { main } from './main.js';
export { listSettings } from './recipe/list-settings.js';
export { loadRecipe } from './recipe/load.js';
export { generateDemo } from '@slotflow/ingest';
