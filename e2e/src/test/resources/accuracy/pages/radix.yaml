# Radix Themes, the primitives that it lacks, and React DayPicker for dates. The labels are model-labelled.
- id: dialog
  page: <h1>Account</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { useState } from 'react';
    import { Button, Dialog, TextField, Theme } from '@radix-ui/themes';
    import mount from 'mount';
    function App() {
      const [name, setName] = useState('Ada');
      const [draft, setDraft] = useState(name);
      return <Theme>
        <p>Signed in as {name}</p>
        <Dialog.Root>
          <Dialog.Trigger><Button>Edit profile</Button></Dialog.Trigger>
          <Dialog.Content maxWidth="450px">
            <Dialog.Title>Your profile</Dialog.Title>
            <Dialog.Description>Others see this name.</Dialog.Description>
            <label>Nickname<TextField.Root value={draft} onChange={event => setDraft(event.target.value)} /></label>
            <Dialog.Close><Button variant="soft">Cancel</Button></Dialog.Close>
            <Dialog.Close><Button onClick={() => setName(draft)}>Save</Button></Dialog.Close>
          </Dialog.Content>
        </Dialog.Root>
      </Theme>;
    }
    mount(<App />);
  right:
    - - click: { role: button, name: Edit profile }
      - expect: { role: dialog, name: Your profile }
      # The overlay only dims it.
      - expect: { text: Signed in as Ada }
    - - click: { role: button, name: Edit profile }
      - fill: { label: Nickname, value: Adam }
      - click: { role: button, name: Save }
      - expect: { role: dialog, visible: false }
      - expect: { text: Signed in as Adam }
  wrong:
    - - click: { role: button, name: Edit profile }
      - fill: { label: Nickname, value: Adam }
      - click: { role: button, name: Save }
      - expect: { text: Signed in as Ada }
    - - click: { role: button, name: Edit profile }
      - click: { role: button, name: Cancel }
      - expect: { text: Others see this name }

- id: toast
  page: |
    <style>
      ol { position: fixed; right: 0; bottom: 0; padding: 24px; list-style: none }
      li { padding: 16px; background: white; box-shadow: 0 2px 8px gray }
      li[data-state=open] { animation: enter 150ms }
      li[data-state=closed] { animation: leave 100ms }
      @keyframes enter { from { transform: translateX(120%) } }
      @keyframes leave { to { opacity: 0 } }
    </style>
    <h1>Calendar</h1>
  script: |
    import { useState } from 'react';
    import { Toast } from 'radix-ui';
    import mount from 'mount';
    function App() {
      const [open, setOpen] = useState(false);
      return <Toast.Provider duration={3000}>
        <button onClick={() => setOpen(true)}>Add event</button>
        <Toast.Root open={open} onOpenChange={setOpen}>
          <Toast.Title>Meeting scheduled</Toast.Title><Toast.Close>Dismiss</Toast.Close>
        </Toast.Root>
        <Toast.Viewport />
      </Toast.Provider>;
    }
    mount(<App />);
  right:
    # For a second, a copy that only screen readers get stands beside it.
    - [{ click: { role: button, name: Add event } }, { expect: { text: Meeting scheduled, count: 1, visible: true } }]
    - - click: { role: button, name: Add event }
      - click: { role: button, name: Dismiss }
      - expect: { text: Meeting scheduled, visible: false }
  wrong:
    - [{ click: { role: button, name: Add event } }, { expect: { text: Meeting scheduled, count: 2, visible: true } }]
    - - click: { role: button, name: Add event }
      - click: { role: button, name: Dismiss }
      - expect: { selector: li, count: 0 }
      - expect: { text: Meeting scheduled }

- id: switch
  page: <h1>Settings</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { Checkbox, Flex, Switch, Text, Theme } from '@radix-ui/themes';
    import mount from 'mount';
    mount(<Theme><form><Flex direction="column" gap="2">
      <Text as="label"><Switch name="sync" /> Sync settings</Text>
      <Text as="label"><Switch name="beta" disabled /> Beta features</Text>
      <Text as="label"><Checkbox name="terms" defaultChecked /> Agree to the terms</Text>
    </Flex></form></Theme>);
  right:
    - [{ check: { role: switch, name: Sync settings } }, { expect: { role: switch, name: Sync settings, state: checked } }]
    # In a form, each has a transparent input beside it.
    - [{ uncheck: { label: Agree to the terms } }, { expect: { label: Agree to the terms, state: unchecked } }]
  wrong:
    - [{ check: { role: switch, name: Beta features } }]
    - [{ expect: { role: switch, name: Sync settings, state: checked } }]

- id: menu
  page: <h1>Documents</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { useState } from 'react';
    import { Button, DropdownMenu as Menu, Theme } from '@radix-ui/themes';
    import mount from 'mount';
    function App() {
      const [done, setDone] = useState('nothing');
      const item = name => <Menu.Item onSelect={() => setDone(name)}>{name}</Menu.Item>;
      return <Theme>
        <p>You chose {done}</p>
        <Menu.Root>
          <Menu.Trigger><Button>Options</Button></Menu.Trigger>
          <Menu.Content>
            {item('Unlock')}
            <Menu.Sub><Menu.SubTrigger>More</Menu.SubTrigger><Menu.SubContent>{item('Duplicate')}</Menu.SubContent></Menu.Sub>
          </Menu.Content>
        </Menu.Root>
      </Theme>;
    }
    mount(<App />);
  right:
    - click: { role: button, name: Options }
    - hover: { role: menuitem, name: More }
    - click: { role: menuitem, name: Duplicate }
    - expect: { text: You chose Duplicate }
  wrong:
    - [{ click: { role: button, name: Options } }, { click: { role: menuitem, name: Lock } }]
    # The open menu hides the page from screen readers, and not from the eye.
    - [{ click: { role: button, name: Options } }, { expect: { role: heading, name: Documents, visible: false } }]

- id: tabs
  page: <h1>Workspace</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { Tabs, Theme } from '@radix-ui/themes';
    import mount from 'mount';
    mount(<Theme><Tabs.Root defaultValue="account">
      <Tabs.List><Tabs.Trigger value="account">Account</Tabs.Trigger><Tabs.Trigger value="storage">Storage</Tabs.Trigger></Tabs.List>
      <Tabs.Content value="account">Change your name</Tabs.Content>
      <Tabs.Content value="storage">1.5 GB used</Tabs.Content>
    </Tabs.Root></Theme>);
  right:
    - - click: { role: tab, name: Storage }
      - expect: { role: tabpanel, text: 1.5 GB used }
      - expect: { text: Change your name, visible: false }
    # Each tab holds its text twice, once hidden, to reserve the bold width.
    - [{ click: { text: Storage } }, { expect: { role: tab, text: Storage, exact: true } }]
  wrong:
    - [{ click: { role: tab, name: Storage } }, { expect: { text: Change your name } }]
    - [{ click: { role: tab, name: Storage } }, { expect: { text: 5 GB used } }]

- id: date-picker
  page: <h1>Booking</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import 'react-day-picker/style.css';
    import { useState } from 'react';
    import { Button, Popover, Theme } from '@radix-ui/themes';
    import { DayPicker } from 'react-day-picker';
    import mount from 'mount';
    function App() {
      const [date, setDate] = useState();
      return <Theme>
        <p>Booked for {date?.toLocaleDateString('en-US', { month: 'long', day: 'numeric' }) ?? 'no day'}</p>
        <Popover.Root>
          <Popover.Trigger><Button>Pick a date</Button></Popover.Trigger>
          <Popover.Content>
            <DayPicker animate mode="single" defaultMonth={new Date(2030, 3)} disabled={new Date(2030, 3, 25)} selected={date} onSelect={setDate} />
          </Popover.Content>
        </Popover.Root>
      </Theme>;
    }
    mount(<App />);
  right:
    - - click: { role: button, name: Pick a date }
      - click: { role: button, text: "1" }
      - expect: { text: Booked for April 1, exact: true }
    - - click: { role: button, name: Pick a date }
      - click: { role: button, name: Next Month }
      - click: { text: "10" }
      - expect: { text: Booked for May 10 }
  wrong:
    - [{ click: { role: button, name: Pick a date } }, { click: { text: "10" } }, { expect: { text: Booked for April 1 } }]
    - [{ click: { role: button, name: Pick a date } }, { click: { role: button, name: April 25th } }]

- id: select
  page: <h1>Order</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { useState } from 'react';
    import { Select, Theme } from '@radix-ui/themes';
    import mount from 'mount';
    function App() {
      const [fruit, setFruit] = useState('Pineapple');
      return <Theme><form>
        <label htmlFor="fruit">Fruit</label>{' '}
        <Select.Root name="fruit" value={fruit} onValueChange={setFruit}>
          <Select.Trigger id="fruit" />
          <Select.Content>{['Pineapple', 'Apple', 'Pear'].map(name => <Select.Item key={name} value={name}>{name}</Select.Item>)}</Select.Content>
        </Select.Root>
        </form><p>One {fruit} juice</p>
      </Theme>;
    }
    mount(<App />);
  right:
    - [{ click: { label: Fruit } }, { click: { role: option, name: Apple } }, { expect: { text: One Apple juice } }]
    - [{ select: { label: Fruit, value: Pear } }, { expect: { text: One Pear juice } }]
  wrong:
    - [{ expect: { role: combobox, text: Apple } }]
    # A form gets a hidden native select with every option.
    - [{ expect: { selector: form, text: Pear } }]

- id: accordion
  page: |
    <style>
      [role=region] { overflow: hidden }
      [role=region][data-state=open] { animation: open 300ms }
      [role=region][data-state=closed] { animation: close 300ms }
      @keyframes open { from { height: 0 } to { height: var(--radix-accordion-content-height) } }
      @keyframes close { from { height: var(--radix-accordion-content-height) } to { height: 0 } }
    </style>
  script: |
    import { Accordion } from 'radix-ui';
    import mount from 'mount';
    mount(<Accordion.Root type="single" defaultValue="Delivery" collapsible>
      {Object.entries({ Delivery: 'Within two days', Refunds: 'Money back in full' }).map(([name, text]) =>
        <Accordion.Item key={name} value={name}>
          <Accordion.Header><Accordion.Trigger>{name}</Accordion.Trigger></Accordion.Header>
          <Accordion.Content>{text}</Accordion.Content>
        </Accordion.Item>)}
    </Accordion.Root>);
  right:
    - click: { role: button, name: Refunds }
    - expect: { text: Money back in full }
    - expect: { role: button, name: Delivery, state: collapsed }
    - expect: { text: Within two days, visible: false }
  wrong: [{ click: { role: button, name: Refunds } }, { expect: { text: Within two days } }]

- id: drawer
  page: |
    <style>
      [role=dialog] { position: fixed; inset: 0 0 0 auto; width: 280px; padding: 16px; background: lavender; transition: transform 300ms }
      [role=dialog][data-state=closed] { transform: translateX(100%) }
    </style>
    <h1>Shop</h1>
  script: |
    import { Dialog } from 'radix-ui';
    import mount from 'mount';
    mount(<Dialog.Root modal={false}>
      <Dialog.Trigger>Open cart</Dialog.Trigger>
      <Dialog.Portal forceMount><Dialog.Content>
        <Dialog.Title>Your cart</Dialog.Title><Dialog.Description>Two teapots</Dialog.Description><Dialog.Close>Close</Dialog.Close>
      </Dialog.Content></Dialog.Portal>
    </Dialog.Root>);
  right:
    - click: { role: button, name: Open cart }
    - expect: { text: Two teapots }
    - click: { role: button, name: Close }
    - expect: { text: Two teapots, visible: false }
  wrong: [{ expect: { text: Two teapots } }]

- id: tooltip
  page: <h1>Editor</h1>
  script: |
    import '@radix-ui/themes/styles.css';
    import { Button, Theme, Tooltip } from '@radix-ui/themes';
    import mount from 'mount';
    mount(<Theme>
      <Tooltip content="Keeps a private copy"><Button>Save draft</Button></Tooltip>{' '}
      <Button loading>Publish</Button>
    </Theme>);
  right:
    - [{ hover: { role: button, name: Save draft } }, { expect: { text: Keeps a private copy } }]
    - [{ hover: { role: button, name: Save draft } }, { expect: { role: tooltip, name: Keeps a private copy } }]
  wrong:
    - [{ hover: { role: button, name: Save draft } }, { expect: { text: Keeps a private copy, visible: false } }]
    # A spinner stands in place of the text.
    - [{ expect: { text: Publish } }]
