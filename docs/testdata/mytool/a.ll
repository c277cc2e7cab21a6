define i32 @one() {
  ret i32 1
}
