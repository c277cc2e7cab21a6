; Input for the comparison with LLVM's opt. In @resumable, coro-cleanup lowers
; llvm.coro.begin and then runs a pass of its own. @sum has a loop to hoist
; from, and @idle has one that loop-deletion removes, invalidating its unit.

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)

define ptr @resumable(ptr %frame) {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %frame)
  br label %out
out:
  ret ptr %handle
}

define i32 @sum(i32 %n, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc = phi i32 [ 0, %entry ], [ %total, %loop ]
  %step = mul i32 %a, %b
  %mixed = xor i32 %acc, %i
  %total = add i32 %mixed, %step
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %out
out:
  ret i32 %total
}

define void @idle() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %out
out:
  ret void
}

define i32 @untouched(i32 %n) noinline optnone {
entry:
  call void @idle()
  %r = call i32 @sum(i32 %n, i32 2, i32 3)
  ret i32 %r
}
