import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { beforeAll, describe, expect, it } from 'vitest';

import { createUserDirectory, readCodeBlocks } from './user-directory.fixture.js';
import { listShippedPackages, readPackage, ROOT } from './workspace.js';

it('declares in the root package.json just the libraries that the bundled packages need', () => {
  const listDependencies = ({ dependencies }) =>
    Object.entries(dependencies).map(([name, range]) => `${name}@${range}`);
  const required = listShippedPackages()
    .flatMap(listDependencies)
    .filter((dependency) => !dependency.startsWith('@slotflow/'));
  expect(listDependencies(readPackage(ROOT)).sort()).toEqual([...new Set(required)].sort());
});

it('bundles in prepare, the one script that npm runs to pack both a checkout and a git URL', () => {
  expect(readPackage(ROOT).scripts.prepare).toContain('packaging:bundle');
});

describe('the root package, packed and installed in an empty directory', () => {
  const user = createUserDirectory();
  let project;
  const readProjectFile = (name) => readFileSync(join(project, name), 'utf8');
  beforeAll(async () => {
    await user.pack([ROOT]);
    project = await user.install(['slotflow']);
  });

  it('passes publint', async () => {
    expect(await user.publint('slotflow')).toEqual([]);
  });

  // The tutorial test covers the later stages, on a smaller corpus.
  it('generates and labels the demo, with no TensorFlow in the project', async () => {
    expect(existsSync(join(project, 'node_modules', '@tensorflow'))).toBe(false);
    await user.run(project, ['npx', '--no', 'slotflow', 'run', '--until', 'label']);
    const { slots } = JSON.parse(readProjectFile('out/ontology.json'));
    expect(slots).toContainEqual(expect.objectContaining({ domain: 'hotel', slot: 'price' }));
  });

  // A code block that starts with a file name comment is written to that file. A text block must
  // occur in the previous command's output.
  it('runs the tutorial’s commands with the documented output', async () => {
    const [, ...afterInstall] = readCodeBlocks(join(ROOT, 'docs/tutorial.md'));
    let output;
    for (const { language, code } of afterInstall) {
      const [, file] = /^(?:#|\/\/) (\S+)\n/.exec(code) ?? [];
      if (file) writeFileSync(join(project, file), code);
      else if (language === 'sh') output = await user.run(project, ['sh', '-ec', code]);
      else if (language === 'csv') expect(readProjectFile('chats.csv')).toContain(code);
      else for (const part of code.split(/\.\.\.|\n/)) expect(output).toContain(part);
    }
    expect(JSON.parse(readProjectFile('pizza/metrics.json')).test.jga).toBeGreaterThan(0.8);
    const [, schema] = /\$schema=(.*)/.exec(readProjectFile('pizza.yaml'));
    expect(JSON.parse(readProjectFile(schema)).properties).toHaveProperty('train');
  });
});
