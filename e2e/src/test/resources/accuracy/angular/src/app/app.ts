import { Component, signal } from '@angular/core';

@Component({
  selector: 'app-root',
  template: '<h1>Hello, app</h1><button (click)="count.set(count() + 1)">Count is {{ count() }}</button>',
})
export class App {
  protected readonly count = signal(0);

  ngOnInit() {
    this.count.set(0);
  }
}
