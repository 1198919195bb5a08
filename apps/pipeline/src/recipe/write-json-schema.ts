/** Writes recipe.schema.json. This script is the last step of the build. */
import { writeFileSync } from 'node:fs';

import { createRecipeJsonSchema } from './json-schema.js';

const schema = createRecipeJsonSchema();
writeFileSync(new URL('../recipe.schema.json', import.meta.url), JSON.stringify(schema, null, 2));
