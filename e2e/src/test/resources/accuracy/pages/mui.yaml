# Material UI and MUI X, with their default theme. The labels are model-labelled.
- id: dialog
  page: <h1>Files</h1>
  script: |
    import { useState } from 'react';
    import { Button, Dialog, DialogActions, DialogContent, DialogContentText, DialogTitle } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [open, setOpen] = useState(false);
      const [files, setFiles] = useState(11);
      return <>
        <p>{files} files</p>
        <Button onClick={() => setOpen(true)}>Remove a file</Button>
        <Dialog open={open} onClose={() => setOpen(false)} keepMounted aria-labelledby="title">
          <DialogTitle id="title">Remove this file?</DialogTitle>
          <DialogContent><DialogContentText>This cannot be undone.</DialogContentText></DialogContent>
          <DialogActions>
            <Button onClick={() => setOpen(false)}>Cancel</Button>
            <Button onClick={() => { setFiles(files - 1); setOpen(false); }}>Confirm</Button>
          </DialogActions>
        </Dialog>
      </>;
    }
    mount(<App />);
  right:
    - - click: { role: button, name: Remove a file }
      - expect: { role: dialog, name: "Remove this file?" }
      # The backdrop only dims it.
      - expect: { text: 11 files }
    - - click: { role: button, name: Remove a file }
      - click: { role: button, name: Confirm }
      - expect: { text: This cannot be undone, visible: false }
      - expect: { text: 10 files }
  wrong:
    - [{ expect: { text: This cannot be undone } }]
    - - click: { role: button, name: Remove a file }
      - click: { role: button, name: Cancel }
      - expect: { text: This cannot be undone }

- id: snackbar
  page: <h1>Notes</h1>
  script: |
    import { useState } from 'react';
    import { Button, Snackbar } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [open, setOpen] = useState(false);
      return <>
        <Button onClick={() => setOpen(true)}>Restore</Button>
        <Snackbar open={open} autoHideDuration={3000} onClose={() => setOpen(false)} message="Note unarchived" />
      </>;
    }
    mount(<App />);
  right:
    - [{ click: { role: button, name: Restore } }, { expect: { role: alert, text: Note unarchived } }]
    - - click: { role: button, name: Restore }
      - expect: { text: Note unarchived }
      - expect: { text: Note unarchived, visible: false }
  wrong: [{ click: { role: button, name: Restore } }, { expect: { role: alert, text: archived } }]

- id: switch
  page: <h1>Settings</h1>
  script: |
    import { FormControlLabel, FormGroup, Switch } from '@mui/material';
    import mount from 'mount';
    mount(<FormGroup>
      <FormControlLabel control={<Switch />} label="Dark mode" />
      <FormControlLabel control={<Switch defaultChecked />} label="Sounds" />
      <FormControlLabel control={<Switch />} label="Beta features" disabled />
    </FormGroup>);
  right:
    - - check: { label: Dark mode }
      - uncheck: { role: switch, name: Sounds }
      - expect: { role: switch, name: Dark mode, state: checked }
      - expect: { label: Sounds, state: unchecked }
    # The input itself is transparent, and lies over what is drawn.
    - [{ expect: { role: switch, name: Dark mode } }]
  wrong:
    - [{ check: { label: Beta features } }]
    - [{ expect: { role: switch, name: Dark mode, visible: false } }]

- id: menu
  page: <h1>Posts</h1>
  script: |
    import { useState } from 'react';
    import { Button, Menu, MenuItem } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [anchor, setAnchor] = useState(null);
      const [done, setDone] = useState('nothing');
      return <>
        <p>You chose {done}</p>
        <Button aria-haspopup="true" onClick={event => setAnchor(event.currentTarget)}>Actions</Button>
        <Menu anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)} keepMounted>
          {['Publish', 'Unpublish', 'Unpin', 'Delete'].map(name =>
            <MenuItem key={name} disabled={name === 'Delete'} onClick={() => { setDone(name); setAnchor(null); }}>{name}</MenuItem>)}
        </Menu>
      </>;
    }
    mount(<App />);
  right:
    - - click: { role: button, name: Actions }
      - click: { role: menuitem, name: Publish }
      - expect: { text: You chose Publish }
      - expect: { role: menu, visible: false }
    - [{ click: { role: button, name: Actions } }, { expect: { role: menuitem, name: Delete, state: disabled } }]
  wrong:
    - [{ click: { role: button, name: Actions } }, { expect: { role: menuitem, name: Pin } }]
    - [{ click: { role: button, name: Actions } }, { click: { role: menuitem, name: Delete } }]

- id: tabs
  page: <h1>Product</h1>
  script: |
    import { useState } from 'react';
    import { Tab, Tabs } from '@mui/material';
    import mount from 'mount';
    const panels = { Details: 'Made of clay', Reviews: '14 reviews', Shipping: 'Ships on Monday', Returns: 'Thirty days', Warranty: 'Two years' };
    function App() {
      const [shown, setShown] = useState('Details');
      return <div style={{ width: 320 }}>
        <Tabs value={shown} onChange={(_, value) => setShown(value)} variant="scrollable" scrollButtons="auto">
          {Object.keys(panels).map(name => <Tab key={name} value={name} label={name} />)}
        </Tabs>
        {Object.entries(panels).map(([name, text]) => <div key={name} role="tabpanel" hidden={name !== shown}>{text}</div>)}
      </div>;
    }
    mount(<App />);
  right:
    - - click: { role: tab, name: Reviews }
      - expect: { role: tabpanel, text: 14 reviews }
      - expect: { text: Made of clay, visible: false }
    - [{ click: { role: tab, name: Warranty } }, { expect: { text: Two years } }]
  wrong:
    - [{ click: { role: tab, name: Reviews } }, { expect: { selector: main, text: Made of clay } }]
    - [{ click: { role: tab, name: Reviews } }, { expect: { text: 4 reviews } }]

- id: date-picker
  page: <h1>Booking</h1>
  script: |
    import { useState } from 'react';
    import dayjs from 'dayjs';
    import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
    import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
    import mount from 'mount';
    function App() {
      const [date, setDate] = useState(dayjs('2030-04-17'));
      return <LocalizationProvider dateAdapter={AdapterDayjs}>
        <p>Booked for {date?.format('MMMM D')}</p>
        <DatePicker label="Arrival" value={date} onChange={setDate} shouldDisableDate={day => day.date() === 25} />
      </LocalizationProvider>;
    }
    mount(<App />);
  right:
    - - click: { role: button, name: Choose date }
      - click: { role: gridcell, name: "1" }
      - expect: { text: Booked for April 1, exact: true }
    - - click: { role: button, name: Choose date }
      - click: { role: button, name: Next month }
      - click: { role: gridcell, name: "10" }
      - expect: { text: Booked for May 10 }
    - [{ fill: { role: group, name: Arrival, value: 05/02/2030 } }, { expect: { text: Booked for May 2, exact: true } }]
  wrong:
    - - click: { role: button, name: Choose date }
      - click: { role: gridcell, name: "10" }
      - expect: { text: Booked for April 1 }
    - [{ click: { role: button, name: Choose date } }, { click: { role: gridcell, name: "25" } }]

- id: select
  page: <h1>Members</h1>
  script: |
    import { useState } from 'react';
    import { FormControl, InputLabel, MenuItem, Select } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [status, setStatus] = useState('Inactive');
      return <>
        <FormControl sx={{ minWidth: 200 }}>
          <InputLabel id="status">Status</InputLabel>
          <Select labelId="status" label="Status" value={status} onChange={event => setStatus(event.target.value)}>
            {['Inactive', 'Active', 'Invited'].map(name => <MenuItem key={name} value={name}>{name}</MenuItem>)}
          </Select>
        </FormControl>
        <p>Showing: {status}</p>
      </>;
    }
    mount(<App />);
  right:
    - - click: { role: combobox, name: Status }
      - click: { role: option, name: Active }
      - expect: { text: "Showing: Active" }
    - [{ select: { label: Status, value: Invited } }, { expect: { text: "Showing: Invited" } }]
  wrong: [{ expect: { role: combobox, text: Active } }]

- id: autocomplete
  page: <h1>Address</h1>
  script: |
    import { Autocomplete, TextField } from '@mui/material';
    import mount from 'mount';
    mount(<Autocomplete options={['Nigeria', 'Niger', 'Romania']} sx={{ width: 300 }}
      renderInput={params => <TextField {...params} label="Country" />} />);
  right:
    - fill: { role: combobox, name: Country, value: nig }
    - click: { role: option, name: Niger }
    - expect: { role: combobox, name: Country, value: Niger }
  wrong: [{ fill: { role: combobox, name: Country, value: oman } }, { expect: { role: option, name: Oman } }]

- id: accordion
  page: <h1>Questions</h1>
  script: |
    import { Accordion, AccordionDetails, AccordionSummary } from '@mui/material';
    import mount from 'mount';
    mount(<>
      <Accordion defaultExpanded><AccordionSummary>Delivery</AccordionSummary><AccordionDetails>Within two days</AccordionDetails></Accordion>
      <Accordion><AccordionSummary>Refunds</AccordionSummary><AccordionDetails>Money back in full</AccordionDetails></Accordion>
    </>);
  right:
    - click: { role: button, name: Delivery }
    - click: { role: button, name: Refunds }
    - expect: { role: button, name: Refunds, state: expanded }
    - expect: { text: Money back in full }
    - expect: { text: Within two days, visible: false }
  wrong: [{ expect: { selector: main, text: Money back in full } }]

- id: drawer
  page: <h1>Mail</h1>
  script: |
    import { useState } from 'react';
    import { Button, Drawer, List, ListItemButton, ListItemText } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [open, setOpen] = useState(false);
      return <>
        <Button sx={{ ml: 40 }} onClick={() => setOpen(!open)}>Folders</Button>
        <Drawer variant="persistent" open={open}>
          <List sx={{ width: 240, height: 600 }}><ListItemButton><ListItemText primary="Drafts" /></ListItemButton></List>
        </Drawer>
      </>;
    }
    mount(<App />);
  right:
    - [{ click: { role: button, name: Folders } }, { expect: { text: Drafts } }]
    - [{ expect: { role: heading, name: Mail } }, { expect: { text: Drafts, visible: false } }]
  wrong:
    - [{ expect: { text: Drafts } }]
    # The open drawer is opaque, and lies over the heading.
    - [{ click: { role: button, name: Folders } }, { hover: { text: Drafts } }, { expect: { text: Mail } }]

- id: tooltip
  page: <h1>Editor</h1>
  script: |
    import { Button, Tooltip } from '@mui/material';
    import mount from 'mount';
    mount(<Tooltip describeChild title="Keeps a private copy"><Button>Save draft</Button></Tooltip>);
  right: [{ hover: { role: button, name: Save draft } }, { expect: { role: tooltip, text: Keeps a private copy } }]
  wrong:
    - [{ expect: { text: Keeps a private copy } }]
    - [{ hover: { role: button, name: Save draft } }, { expect: { role: tooltip, visible: false } }]

- id: badge
  page: <h1>Inbox</h1>
  script: |
    import { useState } from 'react';
    import { Badge, Button } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [unread, setUnread] = useState(7);
      return <>
        <Badge badgeContent={unread} color="primary"><Button onClick={() => setUnread(0)}>Read all</Button></Badge>
        <Badge badgeContent={42} invisible color="primary"><Button>Spam</Button></Badge>
      </>;
    }
    mount(<App />);
  right:
    - expect: { text: "7" }
    - click: { role: button, name: Read all }
    - expect: { text: "7", visible: false }
  wrong: [{ expect: { selector: main, text: "42" } }]

- id: text-field
  page: <h1>Profile</h1>
  script: |
    import { useState } from 'react';
    import { Rating, TextField } from '@mui/material';
    import mount from 'mount';
    function App() {
      const [email, setEmail] = useState('');
      const [stars, setStars] = useState(2);
      const bad = email !== '' && !email.includes('@');
      return <>
        <TextField label="Email" required value={email} onChange={event => setEmail(event.target.value)}
          error={bad} helperText={bad ? 'Invalid address' : ' '} />
        <Rating value={stars} onChange={(_, value) => setStars(value)} />
        <p>Rated {stars} of 5</p>
      </>;
    }
    mount(<App />);
  right:
    - - fill: { label: Email, value: ada }
      - expect: { label: Email, state: invalid }
      # The outline holds a transparent copy of the label.
      - expect: { text: Email, count: 1, visible: true }
    - [{ check: { role: radio, name: 4 Stars } }, { expect: { text: Rated 4 of 5 } }]
  wrong: [{ fill: { label: Email, value: ada } }, { expect: { text: Valid address } }]
