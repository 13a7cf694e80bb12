// Linked into the lab by its test, in place of the accessibility that GNUstep
// lacks. It finds controls in the window as a driver would, and does to them what
// AppKit does for AXPress and AXValue. Each line on descriptor 3 is a command,
// and is answered on descriptor 4 with all that the window then shows.

#import <AppKit/AppKit.h>
#include <stdio.h>

// Otherwise GNUstep starts a daemon that outlives the test.
@implementation NSDistributedNotificationCenter (Absent)
+ (id)defaultCenter {
  return nil;
}
@end

@interface Hands : NSObject
@end

@implementation Hands

+ (void)obey:(NSArray *)words {
  NSWindow *window = nil;
  for (NSWindow *each in [NSApp windows]) {
    if ([[each title] isEqual:@TITLE] && [each isVisible]) window = each;
  }
  NSArray *views = [[window contentView] subviews];
  NSString *verb = [words objectAtIndex:0];
  if (![verb isEqual:@"look"]) {
    NSControl *control = [views objectAtIndex:[[words objectAtIndex:1] intValue]];
    if ([verb isEqual:@"press"]) [control performClick:nil];
    if ([verb isEqual:@"set"]) [control setStringValue:[words objectAtIndex:2]];
  }
  NSMutableArray *shown = [NSMutableArray arrayWithObject:NSStringFromRect([window frame])];
  for (id view in views) {
    NSString *text = [view isKindOfClass:[NSButton class]] ? [@"button " stringByAppendingString:[view title]]
                     : [view isEditable]                   ? @"field"
                                                           : [view stringValue];
    [shown addObject:[NSString stringWithFormat:@"%@ at %.0f", text, NSMinY([view frame])]];
  }
  dprintf(4, "%s\n", [[shown componentsJoinedByString:@"|"] UTF8String]);
}

+ (void)listen:(id)unused {
  [NSAutoreleasePool new];
  FILE *commands = fdopen(3, "r");
  char line[1024];
  while (fscanf(commands, " %1023[^\n]", line) == 1) {
    NSArray *words = [[NSString stringWithUTF8String:line] componentsSeparatedByString:@"|"];
    [self performSelectorOnMainThread:@selector(obey:) withObject:words waitUntilDone:YES];
  }
}

@end

@implementation NSObject (Hands)
// The lab inherits this, and AppKit calls it on its delegate.
- (void)applicationWillFinishLaunching:(NSNotification *)notification {
  [NSThread detachNewThreadSelector:@selector(listen:) toTarget:[Hands class] withObject:nil];
}
@end
