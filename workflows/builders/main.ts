import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { render } from './canvas';
import { BLUEPRINTS, FOLDER } from './registry';

for (const blueprint of BLUEPRINTS) writeFileSync(join(FOLDER, blueprint.file), render(blueprint));
console.log(`Wrote ${BLUEPRINTS.length} workflows to ${FOLDER}`);
