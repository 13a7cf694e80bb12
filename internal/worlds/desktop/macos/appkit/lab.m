// The lab app on AppKit. Package lab says what it shows and answers, and the
// build defines the names in capitals from there.
//
// It keeps to the Objective-C that GCC and GNUstep know too, which has no
// automatic reference counting, no blocks and no literals but strings.

#import <AppKit/AppKit.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { Margin = 12, Width = 280, RowHeight = 28, RowStep = 36, Rows = 5 };

// The twin's row is there from the start, so that inserting it moves nothing.
static NSRect row(int fromTop) {
  return NSMakeRect(Margin, Margin + (Rows - 1 - fromTop) * RowStep, Width, RowHeight);
}

@interface Lab : NSObject <NSApplicationDelegate> {
  NSWindow *window;
  NSTextField *field, *status;
  int clicks, targetClicks, twinClicks;
  BOOL twin;
}
@end

@implementation Lab

- (void)addButton:(NSString *)title row:(int)fromTop action:(SEL)action {
  NSButton *button = [[[NSButton alloc] initWithFrame:row(fromTop)] autorelease];
  [button setTitle:title];
  [button setBezelStyle:NSRoundedBezelStyle];
  [button setTarget:self];
  [button setAction:action];
  [[window contentView] addSubview:button];
}

- (NSTextField *)addTextAt:(int)fromTop {
  NSTextField *text = [[[NSTextField alloc] initWithFrame:row(fromTop)] autorelease];
  [[window contentView] addSubview:text];
  return text;
}

- (void)showClicks {
  [status setStringValue:[NSString stringWithFormat:@"Saved %d times", clicks]];
}

- (void)save:(id)sender {
  clicks++;
  [self showClicks];
}

- (void)target:(id)sender {
  targetClicks++;
}

- (void)twin:(id)sender {
  twinClicks++;
}

- (void)applicationDidFinishLaunching:(NSNotification *)notification {
  // A window that only has a title has no buttons that could close or move it.
  NSRect frame = NSMakeRect(80, 80, Width + 2 * Margin, (Rows - 1) * RowStep + RowHeight + 2 * Margin);
  window = [[NSWindow alloc] initWithContentRect:frame
                                       styleMask:NSWindowStyleMaskTitled
                                         backing:NSBackingStoreBuffered
                                           defer:NO];
  [window setTitle:@TITLE];
  field = [self addTextAt:0];
  [self addButton:@BUTTON_LABEL row:1 action:@selector(save:)];
  status = [self addTextAt:2];
  [status setEditable:NO];
  [status setSelectable:NO];
  [status setBezeled:NO];
  [status setDrawsBackground:NO];
  [self showClicks];
  [self addButton:@TARGET_LABEL row:3 action:@selector(target:)];

#ifdef __APPLE__
  [field setAccessibilityLabel:@FIELD_LABEL];
  // A window that is not on the current Space is not listed as on screen.
  [window setCollectionBehavior:NSWindowCollectionBehaviorCanJoinAllSpaces |
                                NSWindowCollectionBehaviorFullScreenAuxiliary];
  // An animation would change the window's frame after it has been observed.
  [window setAnimationBehavior:NSWindowAnimationBehaviorNone];
  // App Nap would slow an app that is never in front.
  [[[NSProcessInfo processInfo] beginActivityWithOptions:NSActivityUserInitiated reason:@TITLE] retain];
#endif
  [NSApp unhideWithoutActivation];
  [window orderFrontRegardless];
  [NSThread detachNewThreadSelector:@selector(listen:) toTarget:self withObject:nil];
}

- (void)answer:(NSString *)request {
  if ([request isEqualToString:@ASK_TWIN]) {
    if (!twin) {
      [self addButton:@TARGET_LABEL row:4 action:@selector(twin:)];
    }
    twin = YES;
  } else if (![request isEqualToString:@ASK_STATE]) {
    fprintf(stderr, "the oracle does not know the request \"%s\"\n", [request UTF8String]);
    _exit(1);
  }
  // A write through accessibility fires no action, so the field itself is read.
  NSDictionary *state = [NSDictionary dictionaryWithObjectsAndKeys:
      [NSNumber numberWithInt:getpid()], @"pid",
      [field stringValue], @"text",
      [NSNumber numberWithInt:clicks], @"clicks",
      [NSNumber numberWithInt:targetClicks], @"target_clicks",
      [NSNumber numberWithInt:twinClicks], @"twin_clicks",
      [NSNumber numberWithBool:twin], @"twin", nil];
  NSData *json = [NSJSONSerialization dataWithJSONObject:state options:0 error:NULL];
  fwrite([json bytes], 1, [json length], stdout);
  putchar('\n');
  fflush(stdout);
}

- (void)listen:(id)unused {
  char line[256];
  while (fgets(line, sizeof line, stdin)) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    NSString *request = [[NSString stringWithCString:line encoding:NSISOLatin1StringEncoding]
        stringByTrimmingCharactersInSet:[NSCharacterSet whitespaceAndNewlineCharacterSet]];
    // In the default mode alone, a request waits for a press that is under way.
    [self performSelectorOnMainThread:@selector(answer:)
                           withObject:request
                        waitUntilDone:YES
                                modes:[NSArray arrayWithObject:NSDefaultRunLoopMode]];
    [pool drain];
  }
  _exit(0);
}

@end

int main(void) {
  NSAutoreleasePool *pool = [NSAutoreleasePool new];
  [NSApplication sharedApplication];
#ifdef __APPLE__
  // An accessory has no place in the Dock, and is not activated when it starts.
  [NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
#endif
  [NSApp setDelegate:[Lab new]];
  [NSApp run];
  [pool drain];
  return 0;
}
