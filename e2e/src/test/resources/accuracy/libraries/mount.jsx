import { createRoot } from 'react-dom/client';

export default function mount(element) {
  createRoot(document.body.appendChild(document.createElement('main'))).render(element);
}
