import { ACTION_LABELS, CHORD_LABELS } from "../composer/key-labels.ts";
import { CHORDS, KEY_ACTIONS, type KeyAction, rebind } from "../composer/keys.ts";
import { THEMES, useKeyBindings, useTheme } from "../shell/preferences.ts";
import { SHORTCUTS } from "../shell/shortcuts.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { Keys } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";

export function PreferencesPage() {
  const [theme, setTheme] = useTheme();
  const [bindings, setBindings, { removeItem }] = useKeyBindings();
  return (
    <Page title="Preferences" description="These are kept in this browser.">
      <Rows>
        <Row title="Theme">
          <Select
            aria-label="Theme"
            value={theme}
            options={THEMES.map((name) => [name, labelOf(name)])}
            onChange={({ target }) => setTheme(target.value as typeof theme)}
          />
        </Row>
      </Rows>
      <Section
        title="Input"
        description="What each key does in the composer."
        action={<Button onClick={removeItem}>Reset</Button>}
      >
        <Rows>
          {CHORDS.map((chord) => (
            <Row key={chord} title={CHORD_LABELS[chord]} detail={ACTION_LABELS[bindings[chord]].meaning}>
              <Select
                aria-label={CHORD_LABELS[chord]}
                value={bindings[chord]}
                options={KEY_ACTIONS.map((action) => [action, ACTION_LABELS[action].name])}
                onChange={({ target }) => setBindings(rebind(bindings, chord, target.value as KeyAction))}
              />
            </Row>
          ))}
        </Rows>
      </Section>
      <Section title="Shortcuts">
        <ul className="card">
          {Object.values(SHORTCUTS).map(({ label, shown }) => (
            <li key={label} className="flex h-9 items-center justify-between px-4">
              {label} <Keys>{shown}</Keys>
            </li>
          ))}
        </ul>
      </Section>
    </Page>
  );
}
